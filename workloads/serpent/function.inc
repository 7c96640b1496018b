# Serpent's key mixing and outer loop in 64-bit code, for words of either width.

# r14 stays in the middle of a 256-byte window of the subkeys, so that every offset takes one byte.
.macro add_key round, x0, x1, x2, x3
    .if \round*4*KEY_WORD >= window + 256
    add r14, 256
    .set window, window + 256
    .endif
    .set key_offset, \round*4*KEY_WORD - window - 128
    .irp word, \x0, \x1, \x2, \x3
    mix \word, [r14+key_offset]
    .set key_offset, key_offset + KEY_WORD
    .endr
.endm

# Defines name(plaintext, ciphertext, subkeys, blocks), which takes `batch` blocks at a time.
.macro serpent_function name, batch
    .text
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push \register
    .endr
    mov r12, rdi
    mov r13, rsi
    lea r14, [rdx + 128]
    mov r15, rcx
    test rcx, rcx
    jz 2f

    .p2align 4
1:  .set window, 0
    encrypt
    sub r14, window
    add r12, 16*\batch
    add r13, 16*\batch
    sub r15, \batch
    ja 1b

2:  .irp register, r15, r14, r13, r12, rbp, rbx
    pop \register
    .endr
    ret
    .size \name, . - \name
.endm
