package main

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"
)

// source holds a package's exported types and constants, in the order of its files.
type source struct {
	files     *token.FileSet
	types     []*ast.TypeSpec
	constants []*ast.ValueSpec
}

func parseSource(dir fs.FS) (*source, error) {
	names, err := fs.Glob(dir, "*.go")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("found no Go files: run `" + command + "` from the repository's root")
	}
	s := &source{files: token.NewFileSet()}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(s.files, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				s.add(group)
			}
		}
	}
	return s, nil
}

func (s *source) add(group *ast.GenDecl) {
	// The parser hangs the comment of a declaration without parentheses on the group.
	var doc *ast.CommentGroup
	if !group.Lparen.IsValid() {
		doc = group.Doc
	}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Name.IsExported() && spec.TypeParams == nil {
				spec.Doc = cmp.Or(spec.Doc, doc)
				s.types = append(s.types, spec)
			}
		case *ast.ValueSpec:
			if group.Tok == token.CONST && spec.Names[0].IsExported() && len(spec.Values) == 1 {
				spec.Doc = cmp.Or(spec.Doc, doc)
				s.constants = append(s.constants, spec)
			}
		}
	}
}

// constantsOf returns the constants of a named type, whatever its type arguments.
func (s *source) constantsOf(typeName string) []*ast.ValueSpec {
	var found []*ast.ValueSpec
	for _, constant := range s.constants {
		if name, _ := instantiation(constant.Type); name == typeName {
			found = append(found, constant)
		}
	}
	return found
}

// instantiation splits Name[A, B] into its name and arguments.
func instantiation(expr ast.Expr) (name string, arguments []ast.Expr) {
	switch generic := expr.(type) {
	case *ast.IndexExpr:
		expr, arguments = generic.X, []ast.Expr{generic.Index}
	case *ast.IndexListExpr:
		expr, arguments = generic.X, generic.Indices
	}
	if ident, ok := expr.(*ast.Ident); ok {
		name = ident.Name
	}
	return name, arguments
}
