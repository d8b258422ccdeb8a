/* What an OpenMP pragma does. Its clauses never count: gpupp works out for itself what is private
 * or reduced, and which loops to spread. */
#pragma once

enum {
    OPENMP_ANY = 1,
    OPENMP_STARTS_TEAM = 2, /* parallel, teams or target */
    OPENMP_SHARES_LOOP = 4, /* for or loop, unless teams that it does not start share it */
    OPENMP_BINDS_LOOP = 8,  /* in any way, so that the loop's header must keep its form */
    OPENMP_ATOMIC = 16,
    OPENMP_CAPTURES = 32,
    OPENMP_SIGNALS = 64,   /* it may pass data to a thread outside its team */
    OPENMP_REORDERS = 128, /* tasks and sections, which need not run where they stand */
    OPENMP_MAKES_TEAMS = 256,
    OPENMP_NAMES_ALL = 512,    /* default(none) */
    OPENMP_USES_MEMORY = 1024, /* in a clause */
    OPENMP_LEAVES_TEAM = 2048, /* target or teams, which start with settings of their own */
    OPENMP_IS_FOR = 4096,      /* so every thread of the team comes to it */
    OPENMP_IS_ORDERED = 8192,
};

/* `pragmas` has one to a line, without the word "pragma". 0 for NULL, or if none is OpenMP's. */
unsigned openmp_read(const char *pragmas);
