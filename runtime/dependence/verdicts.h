/* What a loop's checks have found, for as long as all that steered them is unchanged. */
#pragma once

#include "dependence/judge.h"
#include "memory/blocks/seals.h"

#include <pthread.h>

/* Enough for buffers that swap, and for a few grids or colours. */
enum { REMEMBERED_VERDICTS = 8 };

typedef LIST(char) Key;

typedef struct {
    Key key;
    Seal *seal; /* null in an empty slot */
    Judgement found;
} Verdict;

typedef struct {
    pthread_mutex_t lock;
    Verdict recent[REMEMBERED_VERDICTS];
    unsigned next;
} Verdicts;

/* All that the verdict rests on but memory. Call it while the arrays' slots hold the host's
 * pointers.
 */
Key gpupp_verdict_key(const gpupp_site *site, const gpupp_request *request, const Layout *layout,
                      bool has_overlap);

/* Call these once the data is on the device. The first adds the contents of small arrays that go up
 * for each launch, which no seal would outlast. The last takes the key. */
void gpupp_verdict_add_copies(Key *key, const Layout *layout, bool has_overlap);
bool gpupp_verdict_recall(Verdicts *verdicts, const Key *key, Judgement *found);
void gpupp_verdict_remember(Verdicts *verdicts, Key *key, const Layout *layout, Judgement found);
