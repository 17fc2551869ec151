package fold

func listWideImplementations() []implementation { return nil }
