pipescope_library(alpha HOT USES guest)
