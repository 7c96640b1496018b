pipescope_library(guest HOT USES program)
