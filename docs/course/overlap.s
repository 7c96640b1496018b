mov eax, [rsi]
.rept 8
imul eax, eax
.endr
mov [rdi], eax
