package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// usages say where programs take a secret, other than after a flag that names it. The secret is the word after the last
// of these words, which must come in this order. _ is any word that is no flag, and $ skips to the last word.
// A flag that ends in + has the value attached, and a last word such as ?: stands for what parts a user from a password.
//
//nolint:misspell // Mosquitto is a program.
const usages = `
	mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlsh|mysqlpump|mariadb|mariadb-dump|mariadb-admin|7z|7za|7zz|rar|unrar -p+
	mysqladmin|mariadb-admin password
	sshpass|mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|cqlsh|cypher-shell|rabbitmqadmin|twine|jmxterm|couchbase-cli -p
	docker|podman|buildah|skopeo|nerdctl|helm|oras|crane|az|oc|cf|fly|argocd|pulumi|jfrog login -p
	sqlcmd|bcp|osql|isql|zip|unzip|mosquitto_pub|mosquitto_sub|ipmitool|mssql-cli|rdesktop -P
	redis-cli|valkey-cli|keydb-cli|redis-benchmark -a
	ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd -w
	ldappasswd|slappasswd -s
	security add-generic-password|add-internet-password -w
	security unlock-keychain|create-keychain -p
	security import -P
	security set-key-partition-list -k
	openssl enc|aes-256-cbc -k
	openssl passwd $
	ssh-keygen -N|-P
	snmpwalk|snmpget|snmpset -c|-A
	snmpwalk|snmpget|snmpset -X
	signtool|certutil /p|-p
	htpasswd -b|-bc|-cb|-nb|-bn|-Bb|-bB|-nbB|-Bbn|-bnB|-nBb|-Bbc|-cbB|-bcB|-bBc|-cBb|-bm|-nbm|-bnBC|-nbBC $
	mosquitto_passwd -b $
	rabbitmqctl add_user|change_password|authenticate_user _
	wpa_passphrase _
	mc alias set _ _ _
	net user _
	neo4j-admin set-initial-password
	vault login
	keytool -new
	rar -hp+
	cf auth _
	schtasks /rp
	codecov|doctl -t
	qpdf --encrypt
	qpdf --encrypt _
	az secret set --value
	gh secret set -b|--body
	dotnet|doppler user-secrets|secrets set _
	pulumi config set --secret _
	dotnet|nuget push -k
	ngrok authtoken|add-authtoken
	ConvertTo-SecureString
	ConvertTo-SecureString -String
	curl|wget|http|https|xh|lftp|etcdctl|ab|httpie -u|--user|-U|--proxy-user|-a|--auth|-A ?:
	lftp -u ?,
	smbclient|rpcclient|smbmap|winexe|net -U|--user ?%
	sqlplus|expdp|impdp|rman|sqlldr ?/
	xfreerdp|wfreerdp|cmdkey /p:+|/pass:+
	openssl|apksigner pass:+`

// usage is one line of usages, less the program. Each step lists its alternatives.
type usage [][]string

// programs are the words at which a command is read: those of usages, and those that have a rule of their own.
type programs struct {
	*literals
	usages map[string][]usage
}

var loadPrograms = sync.OnceValue(func() programs {
	byProgram := map[string][]usage{}
	for line := range strings.Lines(strings.TrimSpace(usages)) {
		var steps usage
		for _, step := range strings.Fields(line) {
			steps = append(steps, strings.Split(step, "|"))
		}
		for _, program := range steps[0] {
			byProgram[program] = append(byProgram[program], steps[1:])
		}
	}
	// A blank makes the shortest names long enough to look for.
	cues := []string{"echo", "printf", "yes", " -u", " -U", "--user", "login", "auth"}
	for program := range byProgram {
		cues = append(cues, fmt.Sprintf("%-*s", minLiteralLength, program))
	}
	return programs{newLiterals(cues), byProgram}
})

// commandSecrets finds the secrets that a command line gives to a program, as arguments or as input.
func commandSecrets(text, lower string) []span {
	var found []span
	programs, done := loadPrograms(), 0
	for _, cue := range programs.find(text) {
		start := blanks.skip(text, cue.start)
		if start < done || wordBytes.at(text, start-1) {
			continue
		}
		name := span{start, wordBytes.skip(text, start)}
		done = name.end
		if strings.HasPrefix(name.of(text), "-u") && strings.HasPrefix(text[name.end:], ":") && name.length() > 2 {
			found = append(found, secretsAfterUser(text, span{name.start, name.start + 2})...)
		}
		if name.end == len(text) || !afterProgram[text[name.end]] {
			continue
		}
		switch program := name.of(text); program {
		case "echo", "printf", "yes":
			found = append(found, pipedSecrets(text, lower, name)...)
		case "-u", "-U", "--user", "--username", "login", "auth":
			found = append(found, secretsAfterUser(text, name)...)
		default:
			if ways := programs.usages[program]; ways != nil {
				words, _ := shellWords(text, name.end)
				for _, way := range ways {
					found = append(found, way.secrets(text, words)...)
				}
			}
		}
	}
	return append(found, hereSecrets(text, lower)...)
}

var afterProgram = classOf(blankChars + "\"'")

func (u usage) secrets(text string, words []word) []span {
	isOperand := func(w word) bool { return !strings.HasPrefix(w.of(text), "-") }
	for i, step := range u {
		if len(words) == 0 {
			return nil
		}
		switch form := step[0]; {
		case form == "$":
			return admitted(text, words[len(words)-1], odd)
		case form[0] == '?':
			if first := slices.IndexFunc(words, isOperand); first == 0 || first > 0 && i == 0 {
				return passwordOfPair(text, words[first], form[1:])
			}
			return nil
		case strings.HasSuffix(form, "+"):
			return attachedTo(text, words, step, anything)
		}
		at := slices.IndexFunc(words, func(w word) bool { return slices.Contains(step, w.of(text)) || step[0] == "_" && isOperand(w) })
		if at < 0 && i == len(u)-1 {
			return attachedTo(text, words, step, unusual)
		} else if at < 0 {
			return nil
		}
		words = words[at+1:]
	}
	if len(words) == 0 || !isOperand(words[0]) || !words[0].quoted && isPair(words[0].of(text)) {
		return nil
	}
	return admitted(text, words[0], words[0].least(odd))
}

func admitted(text string, w word, least look) []span {
	// Where nothing but a password can stand, any few words are one.
	value := w.of(text)
	if passwordName.admits(value, least) || least == anything && strings.Contains(value, " ") && !isHarmlessValue(value) && !namesPassword(value) {
		return []span{w.span}
	}
	return nil
}

// attachedTo reads -pVALUE. Any flag of one letter may be written so.
func attachedTo(text string, words []word, flags []string, least look) []span {
	for _, w := range words {
		for _, form := range flags {
			flag, always := strings.CutSuffix(form, "+")
			value, ok := strings.CutPrefix(w.of(text), flag)
			if !ok || value == "" || !always && (len(flag) != 2 || flag[0] != '-') {
				continue
			}
			if w.start += len(flag); quotes[value[0]] {
				w.span, least = w.trimmed(text, quotes), anything
			}
			return admitted(text, w, least)
		}
	}
	return nil
}

// passwordOfPair reads user:password, and Oracle's user/password@database. A key may stand for the user.
func passwordOfPair(text string, w word, separator string) []span {
	user, password, ok := strings.Cut(w.of(text), separator)
	if at := strings.LastIndexByte(password, '@'); separator == "/" && at > 0 {
		password = password[:at]
	}
	if !ok || digits.all(user) && digits.all(password) {
		return nil
	}
	if len(password) < minSecretLength && tokenName.admits(user, unusual) {
		return []span{{w.start, w.start + len(user)}}
	}
	w.span = span{0, len(password)}.shift(w.start+len(user)+1).trimmed(text, quotes)
	return admitted(text, w, anything)
}

// secretsAfterUser reads `-u name -p …` for any program. -p is also a port, a project or a path, so it asks more.
func secretsAfterUser(text string, flag span) []span {
	words, _ := shellWords(text, flag.end)
	if len(words) > 0 && hasAnySuffix(words[0].of(text), ".py", ".js", ".sh") {
		return nil
	}
	for i, w := range words {
		if value := w.of(text); text[flag.start] != '-' && len(words) == 1 {
			// As in `wandb login …`.
			if program := wordBytes.skipBack(text, max(0, flag.start-1)); len(value) >= 20 && isTokenLike(value) && lowers.at(text, program) &&
				(startsLine(text, program) || hasAnySuffix(text[:program], "$ ", "`", "npx ", `"`)) {
				return admitted(text, w, decorated)
			}
		} else if i == 0 && text[flag.start] == '-' && strings.Contains(value, ":") {
			if _, password, _ := strings.Cut(value, ":"); lookOf(password) >= unusual {
				return passwordOfPair(text, w, ":")
			}
		} else if i > 0 && slices.Contains([]string{"-p", "-P", "-w"}, words[i-1].of(text)) {
			// After mysql's -p and a blank comes the database.
			if program := text[lineAround(text, flag, 100).start:flag.start]; words[i-1].of(text) == "-p" &&
				containsAny(program, "mysql ", "mysqldump ", "mariadb ") {
				return nil
			}
			if lookOf(value) >= decorated {
				return []span{w.span}
			}
		}
	}
	return nil
}

const (
	commandReach    = 500
	maxCommandWords = 32
)

var (
	shellEnds = classOf(blankChars + quoteChars + "\r\n\\|;<>")
	// afterDomain may follow the backslash of DOMAIN\user. The rest are escapes, which the decoded view reads.
	afterDomain = classOf(upperChars + "abcdefghijklmopqsvwyz\\")
	listGap     = classOf(blankChars + ",")
)

// shellWords reads the rest of a command, which may also be a list of strings, and returns where it stops.
func shellWords(text string, at int) (words []word, end int) {
	text = text[:min(len(text), at+commandReach)]
	if hasAnyPrefix(text[at:], `",`, `',`) {
		at++
	}
	for at = listGap.skip(text, at); at < len(text) && len(words) < maxCommandWords; at = listGap.skip(text, at) {
		if hasAnyPrefix(text[at:], "\\\n", "\\\r\n") {
			at += strings.IndexByte(text[at:], '\n') + 1
			continue
		}
		w, quoted := quotedAt(text, at)
		if !quoted {
			w = word{span{at, at}, false, at}
			for w.end < len(text) && (!shellEnds[text[w.end]] || text[w.end] == '\\' && afterDomain.at(text, w.end+1)) {
				w.end++
			}
			if attached, ok := quotedAt(text, w.end); ok && text[w.end] != '`' && w.length() > 0 && !alnums.at(text, attached.next) && alnums.any(attached.of(text)) {
				w.end = attached.next
			}
			w.next = w.end
		}
		if w.next == at || text[at] == '`' || !quoted && (text[at] == '&' || text[at] == '#' || text[at] == ']') {
			break
		}
		words, at = append(words, w), w.next
	}
	return words, at
}
