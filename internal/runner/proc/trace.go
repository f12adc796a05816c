package proc

// An Access is a path that a traced process handed to the kernel. If it is relative, it starts at the process's folder.
type Access struct {
	Path string
	// Opened says that it was opened for reading, and not only asked about.
	Opened bool
}
