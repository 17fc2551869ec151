# The engine is installed outside libs, because library.c loads it on first use and R must not.
install_files <- function(files, directory) {
  directory <- file.path(get("R_PACKAGE_DIR"), paste0(directory, get("R_ARCH")))
  dir.create(directory, recursive = TRUE, showWarnings = FALSE)
  stopifnot(file.copy(files, directory, overwrite = TRUE))
}
install_files(c(paste0("psaa", get("SHLIB_EXT")), Sys.glob("symbols.rds")), "libs")
install_files(paste0("libpsaa", get("SHLIB_EXT")), "engine")
