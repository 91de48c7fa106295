package harness

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	webhookscc "webhooks-cc/go"
)

// startPrivate returns the URL of an HTTPS server, and the file of the authority that vouches for it.
func startPrivate(t *testing.T) (url, caFile string) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test CA"}, NotAfter: time.Now().Add(time.Hour),
		NotBefore: time.Now().Add(-time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	authorityDER, err := x509.CreateCertificate(rand.Reader, authority, authority, public, key)
	check(t, err)
	leaf := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: authority.NotBefore, NotAfter: authority.NotAfter,
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, authority, public, key)
	check(t, err)

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `{"used": 7, "limit": 9, "remaining": 2, "plan": "free"}`)
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leafDER}, PrivateKey: key}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authorityDER}), 0o600))
	return server.URL, caFile
}

// checkPrivateCA is given a function that reads the usage with that CA file, or with none.
func checkPrivateCA(t *testing.T, usage func(url, caFile string) error) {
	url, caFile := startPrivate(t)
	if err := usage(url, ""); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown authority gave %v", err)
	}
	check(t, usage(url, caFile))
	t.Setenv("SSL_CERT_FILE", caFile)
	check(t, usage(url, ""))
}

func TestGoPrivateCA(t *testing.T) {
	checkPrivateCA(t, func(url, caFile string) error {
		client, err := webhookscc.New(webhookscc.WithAPIKey("whcc_key"), webhookscc.WithBaseURL(url), webhookscc.WithCAFile(caFile))
		check(t, err)
		_, err = client.Usage(t.Context())
		return err
	})
}

func TestCPrivateCA(t *testing.T) {
	path := compileRunner(t)
	checkPrivateCA(t, func(url, caFile string) error {
		ask, options := startC(t, path), map[string]string{"apiKey": "whcc_key", "baseUrl": url}
		if caFile != "" {
			options["caFile"] = caFile
		}
		ask("WebhooksCC.new", "", "", toJSON(t, options))
		if _, failure := ask("client.usage", "", "", ""); failure != nil {
			return errors.New(toJSON(t, failure))
		}
		return nil
	})
}
