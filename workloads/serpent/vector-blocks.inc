# In 64-bit code, r12 points at the plaintext and r13 at the ciphertext.
.macro load_block block, x0, x1, x2, x3, t, u
    movdqa \x0, [r12]
    movdqa \x1, [r12 + 16]
    movdqa \t, [r12 + 32]
    movdqa \x3, [r12 + 48]
    transpose \x0, \x1, \t, \x3, \x2, \u
.endm

.macro store_block block, x0, x1, x2, x3, t, u
    transpose \x0, \x1, \x2, \x3, \t, \u
    movdqa [r13], \x0
    movdqa [r13 + 16], \x1
    movdqa [r13 + 32], \t
    movdqa [r13 + 48], \x3
.endm
