package sandbox

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/unix"
)

// filter is a seccomp program that keeps a cell from the kernel's keyrings, which no namespace hides, and from making
// user namespaces.
func filter() string {
	const (
		load, equals, atLeast, hasBit = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE, unix.BPF_JMP | unix.BPF_JSET
		// The offsets in struct seccomp_data, and the first call of the x32 interface.
		number, architecture, firstArgument, x32 = 0, 4, 16, 0x40000000
	)
	native := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		native = unix.AUDIT_ARCH_AARCH64
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	// On ENOSYS a C library falls back from clone3, whose flags we cannot see, to clone.
	absent := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	program := []unix.SockFilter{
		{Code: load, K: architecture}, {Code: equals, K: native, Jt: 1}, absent,
		{Code: load, K: number}, {Code: atLeast, K: x32, Jf: 1}, absent,
	}
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_CLONE3} {
		program = append(program, unix.SockFilter{Code: equals, K: call, Jf: 1}, absent)
	}
	program = append(program,
		unix.SockFilter{Code: equals, K: unix.SYS_CLONE, Jt: 2}, unix.SockFilter{Code: equals, K: unix.SYS_UNSHARE, Jt: 1}, allow,
		unix.SockFilter{Code: load, K: firstArgument}, unix.SockFilter{Code: hasBit, K: unix.CLONE_NEWUSER, Jt: 1}, allow,
		unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})
	bytes, _ := binary.Append(nil, binary.NativeEndian, program) // its size is fixed
	return string(bytes)
}
