# The tests of secrets use a real keyring on a bus of their own, and the real pass.
CI_APT += dbus-daemon gnome-keyring pass
