package evidence

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/canonrun/canonrun/internal/tree"
)

// SignatureFile is the one file that may be added to a sealed folder.
const SignatureFile = SumsFile + ".sig"

// MaxDocument bounds a file that is read whole: about two million tests.
const MaxDocument = 1 << 30

const maxSums = 64 << 20

// ErrRemoved means that a run which was opened is no longer there.
var ErrRemoved = errors.New("the run was removed while it was being read: the store keeps only recent runs, so keep one with --out")

// A Sealed is a folder or an archive of evidence, which may come from anyone. Nothing that it holds can lead a read
// outside it. As an fs.FS it has only the files that its checksums list.
type Sealed struct {
	Dir string
	// SumsText is the checksum file as it is.
	SumsText []byte

	files   fs.FS
	release func() error
	sums    map[string]string
}

// Open reads a folder's checksums.
func Open(dir string) (*Sealed, error) {
	open := openFolder
	if IsArchive(dir) {
		open = openArchive
	}
	files, release, err := open(dir)
	if err != nil {
		return nil, err
	}
	s := &Sealed{Dir: dir, files: files, release: release}
	s.SumsText, err = s.readAll(SumsFile, maxSums)
	if err == nil {
		s.sums, err = ParseSums(s.SumsText)
	}
	if err != nil {
		return nil, errors.Join(err, release())
	}
	return s, nil
}

// Close releases the folder.
func (s *Sealed) Close() error { return s.release() }

func openFolder(dir string) (files fs.FS, closer func() error, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	return folder{root.FS(), root}, root.Close, nil
}

// A folder is the files of a sealed folder. Its Stat does not follow a link, so that the caller can refuse one,
// and its Open does not wait for the writer of a named pipe.
type folder struct {
	fs.FS
	root *os.Root
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(f.FS, name) }

func (f folder) Stat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }

func (f folder) Open(name string) (fs.File, error) {
	return f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// hasCRLF ends the message about a file whose line ends were changed.
const hasCRLF = ` has CRLF line ends, as git may give a checkout: ` +
	`mark the folder's files "-text" in .gitattributes, and check them out again`

var sumLine = regexp.MustCompile(`^([0-9a-f]{64})  (?:\./)?([^\\\x00-\x1f]+)\n$`)

// ParseSums returns the checksums by path. It is strict, so that no byte of the file can change unnoticed.
func ParseSums(data []byte) (map[string]string, error) {
	sums := map[string]string{}
	for line := range strings.Lines(string(data)) {
		m := sumLine.FindStringSubmatch(line)
		if m == nil && sumLine.MatchString(strings.Replace(line, "\r\n", "\n", 1)) {
			return nil, errors.New(SumsFile + hasCRLF)
		}
		if m == nil || !fs.ValidPath(m[2]) || sums[m[2]] != "" {
			return nil, fmt.Errorf("%s:%d: not a checksum and a new path inside the folder: %.100q", SumsFile, len(sums)+1, line)
		}
		sums[m[2]] = m[1]
	}
	return sums, nil
}

// Names returns the sealed files, sorted.
func (s *Sealed) Names() []string { return slices.Sorted(maps.Keys(s.sums)) }

// Sum returns the recorded SHA-256 of a file, or "".
func (s *Sealed) Sum(name string) string { return s.sums[name] }

func (s *Sealed) open(name string) (fs.File, error) {
	if info, err := fs.Stat(s.files, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := s.files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(s.Dir); errors.Is(err, fs.ErrNotExist) {
			return nil, ErrRemoved
		}
	}
	return file, err
}

// Open implements fs.FS.
func (s *Sealed) Open(name string) (fs.File, error) {
	if s.sums[name] == "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return s.open(name)
}

// ReadFile implements fs.ReadFileFS, within MaxDocument.
func (s *Sealed) ReadFile(name string) ([]byte, error) {
	if s.sums[name] == "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return s.readAll(name, MaxDocument)
}

// Signature returns the signature file.
func (s *Sealed) Signature() ([]byte, error) { return s.readAll(SignatureFile, 1<<20) }

func (s *Sealed) readAll(name string, limit int64) ([]byte, error) {
	file, err := s.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return data, nil
}

// Damaged says what is wrong with each wanted file that is not as it was sealed.
func (s *Sealed) Damaged(want func(name string) bool) []string {
	var problems []string
	for _, name := range slices.DeleteFunc(s.Names(), func(name string) bool { return !want(name) }) {
		switch sum, err := s.hash(name); {
		case errors.Is(err, ErrRemoved):
			return []string{err.Error()}
		case errors.Is(err, fs.ErrNotExist):
			problems = append(problems, name+" is missing")
		case err != nil:
			problems = append(problems, err.Error())
		case sum != s.sums[name] && s.intactWithLF(name):
			problems = append(problems, name+hasCRLF)
		case sum != s.sums[name]:
			problems = append(problems, name+" has changed")
		}
	}
	return problems
}

// Repeats reports whether a file has the same recorded checksum and the same bytes in another folder.
// If that copy is known to be intact, this is quicker than hashing the file.
func (s *Sealed) Repeats(other *Sealed, name string) bool {
	if s.sums[name] != other.sums[name] || IsArchive(other.Dir) { // Unpacking is slower than hashing.
		return false
	}
	here, err := s.Open(name)
	if err != nil {
		return false
	}
	defer here.Close()
	there, err := other.Open(name)
	if err != nil {
		return false
	}
	defer there.Close()
	return sameBytes(here, there)
}

// sameBytes is false if either reader fails.
func sameBytes(a, b io.Reader) bool {
	chunkA := make([]byte, 64<<10)
	chunkB := make([]byte, 64<<10)
	for {
		n, errA := a.Read(chunkA)
		m, errB := io.ReadFull(b, chunkB[:max(n, 1)]) // At the end of a, one more byte shows whether b ends too.
		if !bytes.Equal(chunkA[:n], chunkB[:m]) {
			return false
		}
		if n == 0 {
			return errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
	}
}

// intactWithLF reports whether a file would match its checksum if its CRLF line ends were LF.
func (s *Sealed) intactWithLF(name string) bool {
	data, err := s.ReadFile(name)
	return err == nil && fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))) == s.sums[name]
}

func (s *Sealed) hash(name string) (string, error) {
	file, err := s.open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum, err := tree.SHA256(file)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return sum, nil
}

// Added names the files that were not sealed, which `sha256sum -c` does not notice. It lists apart those that IsLitter excuses.
func (s *Sealed) Added() (problems, litter []string) {
	_ = fs.WalkDir(s.files, ".", func(name string, entry fs.DirEntry, err error) error { // Each error is noted.
		belongs := s.sums[name] != "" || name == SumsFile || name == SignatureFile
		switch {
		case err != nil:
			problems = append(problems, err.Error())
		case entry.IsDir() || belongs:
		case entry.Type().IsRegular() && IsLitter(name):
			litter = append(litter, name)
		default:
			problems = append(problems, name+" was added")
		}
		return nil
	})
	return problems, litter
}

// IsLitter reports whether a path is that of a file which the file browser of macOS, Windows or KDE leaves where it has been.
func IsLitter(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, "._") ||
		slices.Contains([]string{".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}, base)
}

// SafeName spells a path so that a checksum file and every file system can hold it.
func SafeName(name string) string {
	var out strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || strings.IndexByte(`\%:*?"<>|`, b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	// File systems allow 255 bytes for an element. The end stays, since it has the extension.
	elements := strings.Split(out.String(), "/")
	for i, e := range elements {
		if len(e) > 240 {
			elements[i] = fmt.Sprintf("%s~%.8x~%s", e[:180], sha256.Sum256([]byte(e)), e[len(e)-24:])
		}
	}
	return strings.Join(elements, "/")
}
