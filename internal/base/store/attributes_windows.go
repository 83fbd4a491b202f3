package store

import (
	"os"

	"golang.org/x/sys/windows"
)

// keepAttributes copies an access list that is not just the folder's, as far as the system lets us.
func keepAttributes(temp *os.File, path string) {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return
	}
	var what windows.SECURITY_INFORMATION = windows.DACL_SECURITY_INFORMATION
	switch control, _, _ := descriptor.Control(); {
	case control&windows.SE_DACL_PROTECTED != 0:
		what |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	case hasOwnEntry(list):
		what |= windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	default:
		return
	}
	_ = windows.SetNamedSecurityInfo(temp.Name(), windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

func hasOwnEntry(list *windows.ACL) bool {
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) == nil && entry.Header.AceFlags&windows.INHERITED_ACE == 0 {
			return true
		}
	}
	return false
}
