// Every rank runs every test, and the job fails if any of them does.
#include <gtest/gtest.h>
#include <mpi.h>

int main(int count, char** words) {
    int threading = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&count, words);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
}
