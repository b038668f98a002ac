package main

import (
	"strings"
	"time"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/dev/cursortest"
)

const taxCode = `package shop

var vatPercent = map[string]int{"DE": 19, "FR": 20, "IE": 23}

// Tax returns the VAT on a price, in cents.
func Tax(cents int, country string) int {
	return cents * vatPercent[country] / 100
}
`

const taxTest = `package shop

import "testing"

func TestTaxRoundsHalfUp(t *testing.T) {
	if got := Tax(250, "DE"); got != 48 {
		t.Errorf("the tax on 250 cents is %d, want 48", got)
	}
}
`

var roundedTaxCode = strings.Replace(taxCode, "\treturn cents * vatPercent[country] / 100\n",
	"\thundredths := cents * vatPercent[country]\n\n\t// Invoices round half a cent up.\n\treturn (hundredths + 50) / 100\n", 1)

// makeSample plays an afternoon's work, and leaves the branch sales-tax checked out.
func makeSample(sandbox *gittest.Sandbox) (*gittest.Repo, error) {
	sandbox.Now = time.Now().Add(-3 * time.Hour).Truncate(time.Second)
	shop := sandbox.Repo("shop")
	cursor := cursortest.New(sandbox.Home)
	cursor.Now = sandbox.Tick
	edit := func(name, after string) cursortest.Step {
		before := shop.Read(name)
		shop.Write(name, after)
		return cursortest.Rewrite(shop.Path(name), before, after)
	}

	cursor.Chat("What is a goroutine leak?", shop.Root).
		Turn("What is a goroutine leak?", cursortest.Say("A goroutine that blocks for ever, so that its memory is never freed."))
	cursor.Chat("Add sales tax", shop.Root).
		Turn("We have to charge VAT in the EU. Where should that go?",
			cursortest.Say("In a function of its own, with the rates in one table, so that the cart and the invoice agree.")).
		Turn("Good. Add it for Germany, France and Ireland.",
			edit("tax.go", taxCode),
			cursortest.Shell("go build ./...", ""),
			cursortest.Say("Added `Tax`, with the three standard rates. Other countries pay none."))
	shop.Git("switch", "-c", "sales-tax")
	shop.Commit("Charge VAT in the EU")

	database := "postgres://shop:" + "Zq8vK2mXw7Lp4" + "@staging.example.invalid/shop"
	cursor.Chat("Fix tax rounding", shop.Root).
		Turn("Some invoices are a cent short. Write a test that shows it, then fix it.",
			edit("tax_test.go", taxTest),
			cursortest.FailedShell("go test ./...", "the tax on 250 cents is 47, want 48", 1),
			edit("tax.go", roundedTaxCode),
			cursortest.Shell("go test ./...", "ok"),
			cursortest.Say("Integer division dropped the fraction of a cent. `Tax` now rounds half up, and the new test passes.")).
		Turn("Do the invoices in "+database+" need correcting?",
			cursortest.Say("Only those whose tax had half a cent or more dropped. New ones will be right."))
	shop.Commit("Round tax to the nearest cent")
	return shop, cursor.Close()
}
