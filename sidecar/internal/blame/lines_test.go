package blame

import (
	"strings"
	"testing"
)

func TestWhichLinesAreMeaningful(t *testing.T) {
	for want, lines := range map[bool]string{
		false: `
			}
			});
			} else {
			return nil
			return nil, err
			return total
			if err != nil {
			defer mu.Unlock()
			t.Helper()
			for (let i = 0; i < n; i++) {
			if __name__ == "__main__":
			def __init__(self):
			'use strict';
			@Override
			</div>
			// ------------
			package billing
			import "fmt"
			import (
			"github.com/spf13/cobra"
			log "github.com/sirupsen/logrus"
			sqlite3 "modernc.org/sqlite/lib"
			import { useState } from 'react';
			useCallbackWithRetry,
			} from './billing/rates';
			export * from './billing';
			from billing.rates import lookup
			import numpy as np
			const express = require('express');
			#include <billing/rates.h>
			using System.Collections.Generic;
			use std::collections::HashMap;
			require 'billing/rates'`,
		true: `
			rate = 7
			timeout: 30
			func tax(order Order) {
			return total * rate
			return fmt.Errorf("no rate for %s", region)
			return "unsupported-region"
			applySalesTaxForRegion()
			requests==2.31.0
			const limit = requireLimit(plan)
			imports = collectImports(tree)
			use the cached rate where there is one
			// Rounds half up.
			税率を計算する
			ставка = налог`,
	} {
		for line := range strings.Lines(lines) {
			if meaningful(line) != want && strings.TrimSpace(line) != "" {
				t.Errorf("meaningful(%q) is %v", strings.TrimSpace(line), !want)
			}
		}
	}
}

func TestWrittenIgnoresFormattingAndMoves(t *testing.T) {
	line, other := `total = round(price, "up")`, "count = countItems(cart)"
	written := Written([]string{line}, nil)
	if !written.Meets(Written([]string{other, "\t total=round( price,'up' );\r"}, nil)) {
		t.Error("a formatter changed the line")
	}
	if written.Meets(Written([]string{other, strings.ToUpper(line)}, nil)) {
		t.Error("different lines meet")
	}
	if moved := Written([]string{"  " + line}, []string{line}); len(moved) > 0 {
		t.Error("a moved line counts as written")
	}
	if doubled := Written([]string{line, line}, []string{line}); !doubled.Meets(written) {
		t.Error("a second copy does not count as written")
	}
	if rest := Written([]string{line, other}, nil).Difference(written); rest.Meets(written) || len(rest) != hashSize {
		t.Errorf("the difference is %x", rest)
	}
}
