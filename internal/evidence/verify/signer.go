package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// namespace keeps a signature that was made for something else from counting.
const namespace = "canonrun"

// checkSigner has ssh-keygen check the signature against keys from outside the evidence.
// The key must be valid now, or have been when the run finished.
func checkSigner(ctx context.Context, sealed *evidence.Sealed, request Request, finished time.Time) (report.Check, error) {
	signers, err := readSigners(request.AllowedSigners)
	if err != nil {
		return report.Check{}, Unsoundf("--allowed-signers: %w", err)
	}
	if folder, err := tree.Resolve(sealed.Dir); err == nil {
		if _, inside := tree.Relative(folder, tree.ResolveExisting(request.AllowedSigners)); inside {
			return failed("the list of trusted keys lies inside the evidence that it is to vouch for"), nil
		}
	}
	signature, err := sealed.Signature()
	if errors.Is(err, fs.ErrNotExist) {
		return failed("the run is not signed: there is no " + evidence.SignatureFile), nil
	} else if err != nil {
		return failed(err.Error()), nil
	}
	// ssh-keygen gets copies of the very bytes that were checked.
	dir, err := os.MkdirTemp("", "canonrun-signature")
	if err != nil {
		return report.Check{}, err
	}
	defer os.RemoveAll(dir)
	signersCopy := filepath.Join(dir, "signers")
	signatureCopy := filepath.Join(dir, "signature")
	if err := errors.Join(os.WriteFile(signersCopy, signers, 0o600), os.WriteFile(signatureCopy, signature, 0o600)); err != nil {
		return report.Check{}, err
	}
	keygen := []string{"ssh-keygen", "-f", signersCopy, "-s", signatureCopy}
	check, err := askKeygen(ctx, keygen, sealed.SumsText, request.Environ)
	if err != nil || len(check.Problems) == 0 || finished.IsZero() || finished.After(time.Now()) {
		return check, err
	}
	keygen = append(keygen, "-O", "verify-time="+finished.UTC().Format("20060102150405Z"))
	if then, err := askKeygen(ctx, keygen, sealed.SumsText, request.Environ); err != nil || len(then.Problems) == 0 {
		then.Note += ", whose key has expired but was valid at the time that the run states, " + finished.UTC().Format(time.RFC3339)
		return then, err
	}
	return check, nil
}

// askKeygen finds who may have made the signature, and verifies it for each of them.
func askKeygen(ctx context.Context, keygen []string, signed []byte, environ []string) (report.Check, error) {
	ask := func(args ...string) (string, bool, error) {
		out, err := proc.Output(ctx, proc.Command{
			Args: slices.Concat(keygen, []string{"-Y"}, args),
			Env:  environ, Stdin: bytes.NewReader(signed), Deadline: time.Minute,
		})
		if _, refused := errors.AsType[*proc.Failure](err); refused || err == nil {
			return strings.TrimSpace(string(out)), !refused, nil
		}
		return "", false, fmt.Errorf("--allowed-signers needs ssh-keygen, from OpenSSH 8.2 or later: %w", err)
	}
	principals, known, err := ask("find-principals")
	if err != nil {
		return report.Check{}, err
	} else if !known {
		return failed("the signature is damaged, or its key is not among the allowed signers, now or at the time of the run"), nil
	}
	for principal := range strings.Lines(principals) {
		principal = strings.TrimSpace(principal)
		if _, good, err := ask("verify", "-I", principal, "-n", namespace); good || err != nil {
			return report.Check{Asked: true, Note: "signed by " + principal}, err
		}
	}
	return failed("the signature is not one of this " + evidence.SumsFile + " in the namespace " + namespace), nil
}

const maxSigners = 16 << 20

// readSigners reads the list once, since it may come through a pipe.
func readSigners(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSigners+1))
	if len(data) > maxSigners {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxSigners>>20)
	}
	return data, err
}
