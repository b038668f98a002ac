package app

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/proxy"
)

const (
	connectTimeout = 10 * time.Second
	answerTimeout  = 30 * time.Second
	requestTimeout = 2 * time.Minute
	idleTimeout    = 15 * time.Second
)

// httpClient honours the user's proxy and certificate authorities. The forge and Opik clients each add their rule
// for redirects, which keeps a token on the host it was given for.
func (a *App) httpClient() (*http.Client, error) {
	authorities, err := a.certificateAuthorities()
	if err != nil {
		return nil, err
	}
	return &http.Client{
		Timeout: requestTimeout,
		Transport: proxy.Route(&http.Transport{
			DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:       &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12},
			TLSHandshakeTimeout:   connectTimeout,
			ResponseHeaderTimeout: answerTimeout,
			IdleConnTimeout:       idleTimeout,
			ForceAttemptHTTP2:     true,
		}, a.window.settings.Load(), a.config.Getenv),
	}, nil
}

// certificateAuthorities adds to the system's those that Go, Node and Python programs would each be told of.
// It returns nil when there are none to add.
func (a *App) certificateAuthorities() (*x509.CertPool, error) {
	var pool *x509.CertPool
	add := func(path string) error {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if pool == nil {
			if pool, err = x509.SystemCertPool(); err != nil {
				pool = x509.NewCertPool()
			}
		}
		if !pool.AppendCertsFromPEM(text) {
			return fmt.Errorf("%s holds no PEM certificate", path)
		}
		return nil
	}
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"} {
		if path := a.config.Getenv(name); path != "" {
			if err := add(path); err != nil {
				a.warn(*protocol.NewProblem(protocol.ProblemInvalid, "%s was ignored: %v", name, err))
			}
		}
	}
	if path := a.settings().CertificateFile; path != "" {
		if err := add(path); err != nil {
			return nil, protocol.NewProblem(protocol.ProblemInvalid, "cannot use the certificate file: %v; correct the setting that names it", err)
		}
	}
	return pool, nil
}
