// Expansions of a binding's symbol lists. A binding defines SHARED_CALL and OWN_CALL as one of
// these around each inclusion of a list.
#ifndef YOKE_STREAM_SYMBOLS_H
#define YOKE_STREAM_SYMBOLS_H

#include "util/vendor_library.h"

#define SYMBOL_IS_REQUIRED true
#define SYMBOL_IS_OPTIONAL false

// A member of a table, which has the shared calls first, as `shared`.
#define SYMBOL_MEMBER(symbol, result, ...) result (*(symbol))(__VA_ARGS__);
// A struct vendor_symbol that fills `member` of the table.
#define SYMBOL_ENTRY(table, need, symbol, member)                                                  \
    {#symbol, offsetof(table, member), SYMBOL_IS_##need},

#endif
