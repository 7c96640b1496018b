# AES-128 by table look-up in 32-bit code, after the slides of Matsui 2006.
#
# A column has to be in eax to edx, whose second bytes can be read directly. Only two columns of the state are in
# registers when a round begins: the other two wait on the stack, and leave room for the four sums.
.intel_syntax noprefix
.include "../common/function-32.inc"

.set KEYS, 8

# What one column, in e\x\()x, adds to the four sums. Overwrites esi and the column.
.macro column tables, x, to0, to1, to2, to3
    movzx esi, \x\()l
    xor \to0, [\tables + esi*4]
    movzx esi, \x\()h
    xor \to1, [\tables + 1024 + esi*4]
    shr e\x\()x, 16
    movzx esi, \x\()l
    xor \to2, [\tables + 2048 + esi*4]
    movzx esi, \x\()h
    xor \to3, [\tables + 3072 + esi*4]
.endm

# Columns 0 and 1 come in e\a\()x and e\b\()x, and leave in e\c\()x and e\d\()x. Columns 2 and 3 come and leave in edi and ebp.
.macro round tables, number, a, b, c, d
    mov [esp], edi
    mov [esp + 4], ebp
    mov e\c\()x, [esp + KEYS + 16*\number]
    mov ebp, [esp + KEYS + 16*\number + 12]
    mov edi, [esp + KEYS + 16*\number + 8]
    mov e\d\()x, [esp + KEYS + 16*\number + 4]
    column \tables, \a, e\c\()x, ebp, edi, e\d\()x
    mov e\a\()x, [esp]
    column \tables, \b, e\d\()x, e\c\()x, ebp, edi
    mov e\b\()x, [esp + 4]
    column \tables, \a, edi, e\d\()x, e\c\()x, ebp
    column \tables, \b, ebp, edi, e\d\()x, e\c\()x
.endm

begin_function aes_ttable_32, KEYS + 176
    copy_subkeys 44, KEYS
    .p2align 4
.Lblock:
    mov esi, [esp + PLAINTEXT]
    .set offset_of_word, 0
    .irp word, eax, ebx, edi, ebp
    mov \word, [esi + offset_of_word]
    xor \word, [esp + KEYS + offset_of_word]
    .set offset_of_word, offset_of_word + 4
    .endr
    .irp number, 1, 3, 5, 7
    round aes_round_tables, \number, a, b, c, d
    round aes_round_tables, (\number+1), c, d, a, b
    .endr
    round aes_round_tables, 9, a, b, c, d
    round aes_last_tables, 10, c, d, a, b
    mov esi, [esp + CIPHERTEXT]
    mov [esi], eax
    mov [esi + 4], ebx
    mov [esi + 8], edi
    mov [esi + 12], ebp
    next_blocks .Lblock, 1
end_function aes_ttable_32
