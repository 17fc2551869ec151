# Builds annotation packages, in a library that lasts until the test ends.

local_library <- function(frame = parent.frame()) {
  skip_on_cran()
  withr::local_libpaths(withr::local_tempdir(.local_envir = frame), "prefix", .local_envir = frame)
}

install_source <- function(paths) {
  flags <- c("--no-test-load", "--no-docs", "--no-byte-compile")
  utils::install.packages(paths, .libPaths()[[1L]], repos = NULL, type = "source", quiet = TRUE, INSTALL_opts = flags)
}

# `populate` adds files to the package's source directory.
install_package <- function(name, populate, fields = list()) {
  root <- file.path(withr::local_tempdir(), name)
  dir.create(file.path(root, "data"), recursive = TRUE)
  description <- list(
    Package = name, Version = "1.0", Title = "Test", Description = "For tests.", License = "MIT",
    Author = "psaa", Maintainer = "psaa <psaa@example.org>"
  )
  write.dcf(c(description, fields), file.path(root, "DESCRIPTION"))
  writeLines("exportPattern('^pd')", file.path(root, "NAMESPACE"))
  populate(root)
  install_source(root)
}

save_data_object <- function(object, name, root) {
  save(list = name, envir = list2env(stats::setNames(list(object), name)),
    file = file.path(root, "data", paste0(name, ".rda"))
  )
}

install_data <- function(name, object, fields = list()) {
  install_package(name, function(root) save_data_object(object, name, root), fields)
}

# Installs a pd package that oligo can load. `tables` are its database tables, and `sequences` are data frames of fid
# and sequence.
install_pd <- function(name, class, shape, tables, sequences) {
  install_package(name, function(root) {
    dir.create(file.path(root, "inst", "extdata"), recursive = TRUE)
    connection <- DBI::dbConnect(RSQLite::SQLite(), file.path(root, "inst", "extdata", paste0(name, ".sqlite")))
    tables$table_info <- data.frame(tbl = names(tables), row_count = vapply(tables, nrow, 0L))
    for (table in names(tables)) DBI::dbWriteTable(connection, table, tables[[table]])
    DBI::dbDisconnect(connection)
    for (object in names(sequences)) {
      rows <- sequences[[object]]
      save_data_object(
        S4Vectors::DataFrame(fid = rows$fid, sequence = Biostrings::DNAStringSet(rows$sequence)), object, root
      )
    }
    on_load <- bquote(.onLoad <- function(libname, pkgname) {
      file <- system.file("extdata", paste0(pkgname, ".sqlite"), package = pkgname)
      connection <- NULL
      open <- function() {
        if (is.null(connection) || !DBI::dbIsValid(connection)) connection <<- DBI::dbConnect(RSQLite::SQLite(), file)
        connection
      }
      class <- methods::getClass(.(class), where = asNamespace("oligoClasses"))
      info <- methods::new(class, getdb = open, geometry = .(rev(shape)), annotation = pkgname)
      assign(pkgname, info, asNamespace(pkgname))
    })
    dir.create(file.path(root, "R"))
    # Creating the S4 object at installation, as real packages do, takes seconds. This has its geometry.
    placeholder <- bquote(.(as.name(name)) <- structure(list(), geometry = .(unname(rev(shape)))))
    writeLines(c(deparse(placeholder), deparse(on_load)), file.path(root, "R", "load.R"))
  })
}
