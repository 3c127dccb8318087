// The program half of a small project. Valid as C and as C++.

#ifdef __cplusplus
extern "C"
#endif
    int enterLibrary(void);

int main(void) { return enterLibrary(); }
