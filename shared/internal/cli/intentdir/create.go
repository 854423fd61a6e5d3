package intentdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ngkeeper/ngkeeper/shared/internal/intent"
)

// Find gives a document's file under root, in any format, or "".
func Find(root string, id intent.ID) (path string, err error) {
	dir := filepath.Join(root, id.Cluster())
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", pathError(dir, err)
	}
	for _, entry := range entries {
		if isDocument(entry.Name()) && nameOf(entry.Name()) == id.Name() {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", nil
}

// Create writes a document under root, unless it has a file there in any format. path is the file, either way.
func Create(root string, id intent.ID, text string) (path string, created bool, err error) {
	dir := filepath.Join(root, id.Cluster())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", false, pathError(dir, err)
	}
	if path, err = Find(root, id); path != "" || err != nil {
		return path, false, err
	}

	path = filepath.Join(dir, id.Name()+extensions[0])
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", false, pathError(path, err)
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // Half a document could still be valid, and say something else.
		return "", false, pathError(path, err)
	}
	return path, true, nil
}
