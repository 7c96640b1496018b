# Serpent's linear transformation, for words of any width.
.macro linear_transformation x0, x1, x2, x3, t, u
    rotate \x0, 13, \t
    rotate \x2, 3, \u
    shifted_copy \t, \x0, 3
    mix \x1, \x0
    mix \x3, \x2
    mix \x1, \x2
    mix \x3, \t
    rotate \x1, 1, \t
    rotate \x3, 7, \u
    shifted_copy \t, \x1, 7
    mix \x0, \x1
    mix \x2, \x3
    mix \x0, \x3
    mix \x2, \t
    rotate \x0, 5, \t
    rotate \x2, 22, \u
.endm
