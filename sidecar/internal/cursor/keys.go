package cursor

import (
	"crypto/md5" //nolint:gosec // Cursor names folders by it
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
)

// FolderKeys gives every key that chat.Place.FolderKeys could hold for a folder.
func FolderKeys(folder string) []string {
	spellings := []string{folder}
	if hasDrive(folder) {
		spellings = []string{strings.ToLower(folder[:1]) + folder[1:], strings.ToUpper(folder[:1]) + folder[1:]}
	}
	var keys []string
	for _, spelling := range spellings {
		keys = append(keys, folderHash(spelling))
		keys = append(keys, projectKeys(spelling)...)
	}
	return keys
}

// folderHash names the folder that holds a working folder's CLI chats.
func folderHash(folder string) string {
	sum := md5.Sum([]byte(folder)) //nolint:gosec // see the import
	return hex.EncodeToString(sum[:])
}

// projectKeys gives the names of a path under ~/.cursor/projects. Whether letters outside ASCII survive is unknown.
func projectKeys(path string) []string {
	ascii := strings.FieldsFunc(path, func(r rune) bool { return r > unicode.MaxASCII || isSeparator(r) })
	return slices.Compact([]string{projectKey(path), strings.Join(ascii, "-")})
}

// projectKey joins the words of a path, or of a key, with single dashes.
func projectKey(path string) string {
	return strings.Join(strings.FieldsFunc(path, isSeparator), "-")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func hasDrive(path string) bool {
	return len(path) >= 2 && path[1] == ':' && unicode.IsLetter(rune(path[0])) && (len(path) == 2 || path[2] == '/' || path[2] == '\\')
}
