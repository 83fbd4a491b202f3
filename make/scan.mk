# The test that a scan is inert watches its system calls.
CI_APT += strace
