package document

// Claims lists what the edits need to themselves: those of other edits that lie neither at, above nor below one of
// these can be made in the same call. Items of different text may be appended to one list.
func Claims(edits ...Edit) []Route {
	var claims []Route
	for _, edit := range edits {
		if edit.verb == appending && edit.value != nil {
			claims = append(claims, edit.route.To("+"+edit.value.Text))
		} else {
			claims = append(claims, Routes(edit)...)
		}
	}
	return claims
}
