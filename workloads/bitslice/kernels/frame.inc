# What the bitsliced functions share. Slice i of a batch holds bit i of each of its blocks, counting from the
# first byte's most significant bit.
.set LANES, 8*SLICE
.set SLICED_BYTE, 8*SLICE           # the slices of one byte of a block
.set SLICED_WORD, 16*SLICE

# The stack frame starts with 32 slices into which the generated macros spill.
.set INPUT, 32*SLICE
.set OUTPUT, INPUT + 8
.set SUBKEYS, INPUT + 16
.set REMAINING, INPUT + 24
.set CALLERS_STACK, INPUT + 32
.set LOCALS, INPUT + 40             # three more quadwords
.set STATE, INPUT + 64

.macro begin_sliced name, state_bytes
    .text
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push \register
    .endr
    mov rax, rsp
    sub rsp, STATE + \state_bytes
    and rsp, -64
    mov [rsp + CALLERS_STACK], rax
    lea rbp, [rsp + 128]            # XMM code reaches 16 spilled slices from here with a one-byte offset
    mov [rsp + INPUT], rdi
    mov [rsp + OUTPUT], rsi
.endm

# Repeats what lies between this and end_sliced until `count` blocks or keys are done.
.macro each_batch name, count
    mov [rsp + REMAINING], \count
    test \count, \count
    jz .L\name\()_done
    .p2align 4
.L\name\()_batch:
.endm

.macro end_sliced name, input_bytes, output_bytes
    add qword ptr [rsp + INPUT], \input_bytes
    add qword ptr [rsp + OUTPUT], \output_bytes
    sub qword ptr [rsp + REMAINING], LANES
    ja .L\name\()_batch
.L\name\()_done:
    .if SLICE > 16
    vzeroupper
    .endif
    mov rsp, [rsp + CALLERS_STACK]
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop \register
    .endr
    ret
    .size \name, . - \name
.endm

# Defines name(plaintext, ciphertext, subkeys, blocks) around a cipher's encrypt_batch.
.macro sliced_cipher name, block_bytes, state_bytes
    begin_sliced \name, \state_bytes
    mov [rsp + SUBKEYS], rdx
    each_batch \name, rcx
    encrypt_batch INPUT, OUTPUT
    end_sliced \name, \block_bytes*SLICED_BYTE, \block_bytes*SLICED_BYTE
.endm

.macro copy_words words, to, from
    .set word_offset, 0
    .rept \words
    copy_word \to+word_offset, \from+word_offset
    .set word_offset, word_offset + SLICED_WORD
    .endr
.endm

.macro xor_words words, to, left, right
    .set word_offset, 0
    .rept \words
    xor_word \to+word_offset, \left+word_offset, \right+word_offset
    .set word_offset, word_offset + SLICED_WORD
    .endr
.endm

# KASUMI and MISTY1 keep two arrays of eight key words at r15, and index them modulo 8. This points
# `register` at the word of the first array that lies `index` words after the offset in `base`.
.macro key_word register, base, index
    lea \register, [\base + \index*SLICED_WORD]
    and \register, 7*SLICED_WORD
    add \register, r15
.endm
.set SECOND_KEY, 8*SLICED_WORD
