package main

// #include <stdlib.h>
import "C"

import (
	"os"
	"runtime"
	"unsafe"
)

var environmentNames = []string{
	"PSAA_CACHE", "PSAA_CACHE_MB", "PSAA_PACKAGES", "PSAA_R_LIBRARIES", "PSAA_GEO_URL", "PSAA_BIOCONDUCTOR_URL", "PSAA_BRAINARRAY_URL",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "TMPDIR",
}

// refreshEnvironment updates the copy of the environment that Go made when the library was loaded.
// On Windows, Go makes no copy.
func refreshEnvironment() {
	if runtime.GOOS == "windows" {
		return
	}
	for _, name := range environmentNames {
		cName := C.CString(name)
		// To the engine, an empty variable is the same as an absent one.
		switch value := C.GoString(C.getenv(cName)); value {
		case os.Getenv(name):
		case "":
			os.Unsetenv(name)
		default:
			os.Setenv(name, value)
		}
		C.free(unsafe.Pointer(cName))
	}
}
