#include "base/source.h"

const Passage *source_passage(const SourceFile *file, unsigned offset) {
    size_t low = 0;
    for (size_t high = file->passage_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (file->passages[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &file->passages[low - 1] : NULL;
}

Place source_place(const SourceFile *file, unsigned offset) {
    const Passage *passage = source_passage(file, offset);
    Place place = passage ? (Place){passage->file, passage->offset, .line = passage->line}
                          : (Place){file, .line = 1};
    for (const char *text = file->text; place.offset < offset; place.offset++)
        place.line += text[place.offset] == '\n' ||
                      (text[place.offset] == '\r' && text[place.offset + 1] != '\n');
    return place;
}
