package evidence

import "io/fs"

// isOwn is always true: Windows gives each user a cache and a temporary folder, whose access lists their contents inherit.
func isOwn(fs.FileInfo) bool { return true }
