/* The main function of every unit test. */
#include <check.h>
#include <stdlib.h>

Suite *test_suite(void);

int main(void) {
    /* Check's own limit of 4 seconds is too tight for a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
