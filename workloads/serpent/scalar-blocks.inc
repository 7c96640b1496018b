# In 64-bit code, r12 points at the plaintext and r13 at the ciphertext.
.macro load_block block, x0, x1, x2, x3, t, u
    mov \x0, [r12 + 16*\block]
    mov \x1, [r12 + 16*\block + 4]
    mov \x2, [r12 + 16*\block + 8]
    mov \x3, [r12 + 16*\block + 12]
.endm

.macro store_block block, x0, x1, x2, x3, t, u
    mov [r13 + 16*\block], \x0
    mov [r13 + 16*\block + 4], \x1
    mov [r13 + 16*\block + 8], \x2
    mov [r13 + 16*\block + 12], \x3
.endm
