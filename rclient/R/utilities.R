`%||%` <- function(x, default) if (is.null(x)) default else x

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

drop_nulls <- function(x) Filter(Negate(is.null), x)

format_chip_count <- function(count) paste(count, ngettext(count, "chip", "chips"))

# Sorts as affy orders probe sets. Locale comparisons are slow, and a radix presort minimizes their number.
sort_by_locale <- function(names) sort(sort(names, method = "radix"), method = "shell")

# The engine decodes tables to UTF-8, but its strings arrive unmarked, so that paths keep their bytes in any locale.
mark_utf8 <- function(frame) {
  mark_strings <- function(values) if (is.character(values)) `Encoding<-`(values, "UTF-8") else values
  list2DF(stats::setNames(lapply(frame, mark_strings), mark_strings(names(frame))), nrow(frame))
}
