/* A team is the threads that run one iteration of a launch together, and share the loops in it. The
 * runtime sizes the teams at each launch, from the trip counts. */
#ifndef GPUPP_ABI_TEAMS_H
#define GPUPP_ABI_TEAMS_H

enum gpupp_team_trait {
    /* Neighbouring data belongs to one iteration, so that a lone thread would waste transfers. */
    GPUPP_TEAM_ALONG = 1,
    GPUPP_TEAM_ACROSS = 2,            /* it belongs to neighbouring iterations */
    GPUPP_TEAM_IN_STEP = 4,           /* with either: all iterations take the same path */
    GPUPP_TEAM_KEEPS_ORDER = 8,       /* in some sum */
    GPUPP_TEAM_ONLY_KEEPS_ORDER = 16, /* in a sum in each shared loop */
    GPUPP_TEAM_RETURNS_TO_DATA = 32,  /* in a second loop */
    GPUPP_TEAM_WAITS = 64,            /* its threads wait for each other */
    GPUPP_TEAM_WAITS_IF_GENERAL = 128,
    GPUPP_TEAM_SPLITS = 256 /* into smaller ones, for the iterations of some shared loop */
};

enum gpupp_team_kind {
    GPUPP_ALONE,
    GPUPP_IN_WARP,     /* a power of two of neighbouring lanes */
    GPUPP_INTERLEAVED, /* a block holds several, and neighbouring threads are in different ones */
    GPUPP_IN_BLOCK,    /* a whole block */
    GPUPP_IN_GRID      /* whole blocks, which all run at once if the team waits */
};

enum {
    GPUPP_TEAM_BLOCK = 256,        /* the largest block that keeps an order, or is interleaved */
    GPUPP_WIDE_TEAM_BLOCK = 1024,  /* for a team that has the device to itself */
    GPUPP_MOST_TEAM_BLOCKS = 1024, /* in a grid whose teams wait across blocks */
    GPUPP_TEAM_SLOT_BYTES = 32
};

/* Device memory in which the blocks of a team meet. */
typedef struct gpupp_meeting {
    unsigned
        arrivals[GPUPP_MOST_TEAM_BLOCKS]; /* by team; between kernels, all but the top bit is 0 */
    unsigned slots[2][GPUPP_MOST_TEAM_BLOCKS][GPUPP_TEAM_SLOT_BYTES / 4];
} gpupp_meeting;

typedef struct gpupp_teams {
    int kind;
    unsigned lane_bits; /* in a warp, log2 of its lanes; interleaved, of the teams in a block */
    /* Interleaved in the first warp only; after it, neighbours are in one team. */
    unsigned short runs_along;
    unsigned short dealt_bits; /* in a grid, log2 of the neighbouring threads in one block */
    unsigned blocks;           /* of one team */
    gpupp_meeting *meeting;
} gpupp_teams;

#endif
