# Returns an absolute path, because a worker may have another working directory.
resolve_input_path <- function(path, argument) {
  if (!is_string(path)) {
    stop_with_error(argument, " must be the path of one file")
  }
  if (!file.exists(path)) {
    stop_with_error(argument, ": the file ", path, " does not exist", class = "psaa_bad_input")
  }
  make_absolute(path)
}

# Unlike normalizePath, this accepts members of archives and paths that do not exist yet.
make_absolute <- function(paths) {
  paths <- path.expand(paths)
  ifelse(grepl("^([A-Za-z]:)?[/\\\\]", paths), paths, file.path(getwd(), paths))
}

# The engine checks that an output replaces no input, scan or annotation file.
resolve_output_path <- function(path, argument) {
  if (!is.null(path) && !(is_string(path) && nzchar(path))) {
    stop_with_error(argument, " must be the path of one file")
  }
  if (!is.null(path)) make_absolute(path)
}
