# cmake -DINPUT=FILE -DOUTPUT=FILE -P embed.cmake writes a file's bytes as the body of a C array.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
file(WRITE ${OUTPUT} "${bytes}\n")
