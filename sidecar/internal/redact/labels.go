package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// label is a word or a name that speaks of a secret.
type label struct {
	span
	secrecy secrecy
	// foreign is true for a language whose grammar the rules do not know.
	foreign bool
}

// These are stems, since endings vary. Those in ASCII count in names too.
var (
	foreignPasswords = strings.Split("passwort,kennwort,zugangscode,wachtwoord,contraseña,contrasena,contrasenya,clave,senha,palavra-passe,"+
		"mot de passe,motdepasse,mot_de_passe,phrase secrète,mdp,parola,parolă,lösenord,losenord,passord,adgangskode,kodeord,salasana,"+
		"hasło,hasła,haslo,heslo,geslo,lozinka,jelszó,jelszav,jelszo,şifre,sifre,sandi,sandinya,kata laluan,mật khẩu,mat khau,slaptažod,parool,"+
		"парол,κωδικό,סיסמ,كلمة المرور,كلمة مرور,كلمة السر,رمز عبور,گذرواژه,पासवर्ड,পাসওয়ার্ড,รหัสผ่าน,"+
		"密码,密碼,口令,パスワード,パスフレーズ,暗証番号,비밀번호,비번,암호,패스워드", ",")
	foreignTokens = strings.Split("schlüssel,geheimnis,sleutel,clé,jeton,chave,chiave,llave,secreto,segredo,nyckel,nøkkel,nøgle,klucz,klíč,"+
		"anahtar,kunci,khóa,ключ,токен,секрет,مفتاح,מפתח,密钥,密鑰,秘钥,金鑰,令牌,トークン,パスは,キー,シークレット,秘密鍵,토큰,시크릿,키는,키가,키:", ",")
	nameCues = strings.Split("pass,pwd,psw, pw,_pw,-pw,pw:,pw ,pw-,pw_,pw',pw\",secret,token,key,cred,bearer,psk,pin,mnemonic,phrase", ",")
)

// labelCues maps each foreign stem, in each way that it is written, to its secrecy.
type labelCues struct {
	*literals
	foreign map[string]secrecy
}

var loadLabelCues = sync.OnceValue(func() labelCues {
	all, foreign := slices.Clone(nameCues), map[string]secrecy{}
	for secrecy, stems := range map[secrecy][]string{passwordName: foreignPasswords, tokenName: foreignTokens} {
		for _, stem := range stems {
			first, size := utf8.DecodeRuneInString(stem)
			for _, spelling := range []string{stem, string(unicode.ToUpper(first)) + stem[size:], strings.ToUpper(stem)} {
				all, foreign[lowerASCII(spelling)] = append(all, lowerASCII(spelling)), secrecy
			}
		}
	}
	return labelCues{newLiterals(all), foreign}
})

// namesPassword is true for text with the word for password in it, in any language.
func namesPassword(text string) bool {
	lower, cues := lowerASCII(text), loadLabelCues()
	return strings.Contains(lower, "passw") ||
		slices.ContainsFunc(cues.find(lower), func(cue span) bool { return cues.foreign[cue.of(lower)] == passwordName })
}

const maxNameLength = 80

// labelsIn lists the labels in order.
func labelsIn(text, lower string) []label {
	var labels []label
	cues, done := loadLabelCues(), 0
	for _, cue := range cues.find(lower) {
		secrecy, foreign := cues.foreign[cue.of(lower)]
		if cue.end <= done && (!foreign || len(labels) > 0 && labels[len(labels)-1].end >= cue.end) {
			continue
		}
		if foreign {
			if found := (span{cue.start, stemEnd(text, cue.end)}); isForeignLabel(text, cue, found) {
				labels, done = append(labels, label{found, secrecy, true}), found.end
			}
			continue
		}
		name := span{max(done, nameBytes.skipBack(text, cue.start+1)), nameBytes.skip(text, cue.start+1)}
		done = name.end
		if name.end = name.start + len(strings.TrimRight(name.of(text), ".")); name.length() > maxNameLength {
			continue
		}
		if secrecy = secrecyAt(text, name); secrecy != notSecret {
			labels = append(labels, label{name, secrecy, isForeignName(name.of(lower))})
		}
	}
	return labels
}

// stemEnd passes over the ending of a word in an alphabet.
func stemEnd(text string, end int) int {
	if last, _ := utf8.DecodeLastRuneInString(text[:end]); isWide(last) {
		return end
	}
	for limit := end + 20; end < min(len(text), limit); {
		char, size := utf8.DecodeRuneInString(text[end:])
		if !unicode.IsLetter(char) || isWide(char) {
			break
		}
		end += size
	}
	return end
}

// isForeignLabel rules out a short stem inside another word, as in enclave.
func isForeignLabel(text string, stem, whole span) bool {
	return !isASCII(stem.of(text)) || stem.length() > 6 || !letters.at(text, stem.start-1) && whole.length()-stem.length() < 3
}

func isForeignName(word string) bool {
	// German and Dutch make one word of "database password".
	return loadLabelCues().foreign[word] == passwordName && word != "clave" || hasAnySuffix(word, "passwort", "kennwort", "wachtwoord")
}

// secrecyAt judges a name together with the word before it, as in "API key" or "public key".
func secrecyAt(text string, name span) secrecy {
	if strings.HasSuffix(text[:name.start], "checksum/") {
		return notSecret
	}
	if name.length() <= len("phrase") && name.start > 1 && text[name.start-1] == ' ' {
		before := span{letters.skipBack(text, name.start-1), name.start - 1}
		if kind := lowerASCII(before.of(text)); keyKinds[kind] || harmlessKinds[kind] || phraseKinds[kind] || otherPasses[kind] {
			return secrecyOf(kind + " " + name.of(text))
		}
	}
	return secrecyOf(name.of(text))
}

// labelledSecrets finds the values that follow a label at some distance, or only keep it company.
func labelledSecrets(text, lower string) []span {
	labels := labelsIn(text, lower)
	found := append(calledSecrets(text, lower, labels), nearbySecrets(text, lower, labels)...)
	tables := tables{text: text}
	for _, l := range labels {
		for _, read := range []func(text, lower string) (span, bool){l.inSentence, l.beforeIt, l.onNextLine, l.inValueField, l.inElement} {
			if secret, ok := read(text, lower); ok {
				found = append(found, secret)
			}
		}
		found = append(found, tables.under(l)...)
	}
	return found
}

// labelsWithin returns the labels that start in a span.
func labelsWithin(labels []label, within span) []label {
	index := func(at int) int {
		i, _ := slices.BinarySearchFunc(labels, at, func(l label, at int) int { return l.start - at })
		return i
	}
	return labels[index(within.start):index(max(within.start, within.end))]
}

// isPassword leaves out the words that mostly mean something else: a secret in a vault, a compiler's pass.
func (l label) isPassword(lower string) bool {
	name := l.of(lower)
	return l.secrecy == passwordName && name != "pass" && !strings.HasSuffix(name, "secret") ||
		l.secrecy == aboutSecret && containsAny(name, "passw", "pwd")
}

// inProse is the label's secrecy where no syntax ties the value to it.
func (l label) inProse(lower string) secrecy {
	if name := l.of(lower); l.secrecy == passwordName && (name == "secret" || strings.HasSuffix(name, "-secret") && name[0] != '-') {
		return tokenName
	}
	return l.secrecy
}
