package redact

import (
	"strings"
	"testing"
)

// The corpus counts what is caught. These say that nothing around it goes too.
func TestOnlyALabelledValueIsReplaced(t *testing.T) {
	for name, templates := range map[string][]string{
		"sentence": {
			"The password for the ci user is «Maple-Harbour-42», and the host is db01.",
			"The password is in the vault, and the username is deploy01.",
			"Das Passwort lautet «Frühling2024!» seit gestern.",
			"服务器密码是«Qw3rty!888»，请尽快修改",
			"Log in as admin / «blueHeron42».",
		},
		"lines away": {
			"variable \"db_password\" {⏎  type = string⏎  default = \"«pelicanbridge»\"⏎}⏎variable \"zone\" {⏎  default = \"meadowlands\"⏎}",
			"Enter password:⏎«Kestrel_2019»⏎Welcome",
			"kind: Secret⏎metadata:⏎  name: smtp-2024⏎data:⏎  user: YWRtaW4=⏎  relay: «c210cC1yZWxheS0yMDI0»",
		},
		"table": {
			"| User | Password | Team |⏎|---|---|---|⏎| ann01 | «copperkettle» | blue42 |⏎| bob02 | «b1rchbark» | none |",
			"INSERT INTO users (name, password) VALUES ('ann01', '«daffodil19»'), ('bob02', '«tulip2020»');",
		},
		"call": {
			`getConnection("jdbc:mysql://db/shop", "shop_app1", "«lighthouse»");`,
			"page.fill('#user', 'tester01');⏎page.fill('#password', '«autumnleaf9»');⏎page.fill('#city', 'Eindhoven');",
		},
		"command": {
			"mysql -h db01 -P 3306 -u app -p«harbour_light» shop2024",
			"smbclient //nas/share -U 'backup%«Nas#Backup1»'",
			"echo 'pi:«raspberryjam»' | sudo chpasswd && echo finished01",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, newRedactor(t, Options{}), templates...) })
	}
}

func TestAPlainWordIsHiddenOnlyWhereItIsLabelled(t *testing.T) {
	expect(t, newRedactor(t, Options{}),
		"sshpass -p «marmalade» ssh pi⏎⏎⏎⏎I like marmalade.",
		"sshpass -p «marmalade42» ssh pi⏎⏎⏎⏎I like «marmalade42».")
}

// Text is cut anywhere by the edge of a diff or of a tool's output, and a failure here would let nothing out.
func TestACaseCutAnywhereIsStillRead(t *testing.T) {
	r := newRedactor(t, Options{})
	for _, template := range corpus(t, "secrets.txt") {
		text := strings.NewReplacer("«", "", "»", "").Replace(fill(template, 1))
		for cut := range min(len(text), 120) {
			if _, _, err := r.Redact(Content{Texts: []string{text[:cut]}}, nil); err != nil {
				t.Fatalf("%q: %v", text[:cut], err)
			}
		}
	}
}
