//go:build gitea && unix

package attach_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"backstory/sidecar/internal/dev/apptest"
)

// giteaServer is a real Gitea on loopback.
type giteaServer struct {
	t           *testing.T
	host        string
	prefix, dir string
	// account is who runs it, when that cannot be the present user.
	account *syscall.Credential
}

const giteaConfig = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[2]s/gitea.db
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

func startGitea(t *testing.T) *giteaServer {
	prefix := os.Getenv("BACKSTORY_GITEA")
	if prefix == "" {
		t.Skip("BACKSTORY_GITEA does not name a conda prefix that holds Gitea; `make e2e` installs one")
	}
	prefix, err := filepath.Abs(prefix)
	apptest.Must(t, err)
	dir, err := os.MkdirTemp("/tmp", "backstory-gitea-") // another account may be unable to reach TMPDIR
	apptest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	g := &giteaServer{t: t, host: freeAddress(t), prefix: prefix, dir: dir}
	_, port, _ := strings.Cut(g.host, ":")
	apptest.Must(t, os.WriteFile(filepath.Join(dir, "app.ini"), fmt.Appendf(nil, giteaConfig, port, dir), 0o600))
	if os.Geteuid() == 0 {
		g.handToNobody()
	}
	g.run("migrate")
	g.serve()
	return g
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	apptest.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// handToNobody is needed because Gitea refuses to run as root. A prefix in a private folder is copied out of it.
func (g *giteaServer) handToNobody() {
	nobody, err := user.Lookup("nobody")
	apptest.Must(g.t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	g.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	apptest.Must(g.t, os.Chown(g.dir, uid, gid))
	apptest.Must(g.t, os.Chown(filepath.Join(g.dir, "app.ini"), uid, gid))
	if g.command("--version").Run() == nil {
		return
	}
	// Only the program: conda's git has its prefix built in, so the system's takes its place.
	program, err := os.ReadFile(filepath.Join(g.prefix, "bin", "gitea"))
	apptest.Must(g.t, err)
	g.prefix = filepath.Join(g.dir, "prefix")
	apptest.Must(g.t, os.MkdirAll(filepath.Join(g.prefix, "bin"), 0o700))
	apptest.Must(g.t, os.WriteFile(filepath.Join(g.prefix, "bin", "gitea"), program, 0o700))
	for _, path := range []string{"", "bin", "bin/gitea"} {
		apptest.Must(g.t, os.Chown(filepath.Join(g.prefix, path), uid, gid))
	}
}

func (g *giteaServer) command(args ...string) *exec.Cmd {
	bin := filepath.Join(g.prefix, "bin")
	command := exec.Command(filepath.Join(bin, "gitea"), append([]string{"-w", g.dir, "-c", filepath.Join(g.dir, "app.ini")}, args...)...)
	command.Dir, command.Env = g.dir, []string{"HOME=" + g.dir, "PATH=" + bin + ":/usr/local/bin:/usr/bin:/bin", "USER=backstory"}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: g.account, Setpgid: true}
	return command
}

func (g *giteaServer) run(args ...string) string {
	g.t.Helper()
	var complaints bytes.Buffer
	command := g.command(args...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		g.t.Fatalf("gitea %s: %v\n%s%s", args[0], err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func (g *giteaServer) serve() {
	server := g.command("web")
	server.Stdout, server.Stderr = g.t.Output(), g.t.Output()
	apptest.Must(g.t, server.Start())
	g.t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
	})
	g.await("Gitea to answer", func() bool {
		response, err := http.Get("http://" + g.host + "/api/healthz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func (g *giteaServer) await(what string, holds func() bool) {
	g.t.Helper()
	deadline, poll := time.After(2*time.Minute), time.Tick(100*time.Millisecond)
	for !holds() {
		select {
		case <-deadline:
			g.t.Fatalf("gave up waiting for %s", what)
		case <-poll:
		}
	}
}

// addUser returns a token with every scope.
func (g *giteaServer) addUser(name string) string {
	g.run("admin", "user", "create", "--username", name, "--random-password", "--email", name+"@example.invalid", "--must-change-password=false")
	return g.token(name, "all")
}

func (g *giteaServer) token(name, scopes string) string {
	output := strings.Fields(g.run("admin", "user", "generate-access-token", "-u", name, "-t", scopes, "--scopes", scopes, "--raw"))
	return output[len(output)-1]
}

// call takes a method and a path under the API, and fails the test unless it succeeds.
func (g *giteaServer) call(token, call string, body map[string]any) gjson.Result {
	g.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	encoded, err := json.Marshal(body)
	apptest.Must(g.t, err)
	request, err := http.NewRequestWithContext(g.t.Context(), method, "http://"+g.host+"/api/v1"+path, bytes.NewReader(encoded))
	apptest.Must(g.t, err)
	request.Header = http.Header{"Authorization": {"token " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	apptest.Must(g.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		g.t.Fatalf("%s: %s %s %v", call, response.Status, reply, err)
	}
	return gjson.Result{Type: gjson.JSON, Raw: string(reply)}
}

// page is what a visitor gets.
func (g *giteaServer) page(url string) string {
	request, err := http.NewRequestWithContext(g.t.Context(), http.MethodGet, url, nil)
	apptest.Must(g.t, err)
	response, err := http.DefaultClient.Do(request)
	apptest.Must(g.t, err)
	defer response.Body.Close()
	html, err := io.ReadAll(response.Body)
	apptest.Must(g.t, err)
	return string(html)
}

// screenshot saves a page under dist/screenshots.
func (g *giteaServer) screenshot(t *testing.T, url, name string) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	file, err := filepath.Abs(filepath.Join("..", "..", "..", "dist", "screenshots", name))
	apptest.Must(t, err)
	apptest.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	_ = os.Remove(file)
	command := exec.CommandContext(t.Context(), browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-proxy-server",
		"--disable-dev-shm-usage", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
		"--user-data-dir="+t.TempDir(), "--window-size=1280,1500", "--timeout=60000", "--screenshot="+file, url)
	output, err := command.CombinedOutput()
	if _, missing := os.Stat(file); err != nil || missing != nil {
		t.Fatalf("chromium: %v, %v\n%s", err, missing, output)
	}
}
