/* Works around two gaps in Wine 8, in the processes of the test prefix. Go's runtime loads this DLL at startup. */
#include <string.h>
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size); /* RtlGenRandom */

/* Wine has no bcryptprimitives.dll. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, (ULONG)size); }

/* Wine exports VirtualAlloc2 but rejects its placeholder flags, which the SQLite library uses if the export exists.
   Renaming it to VirtualAlloc1, which keeps the table sorted, selects the library's code for Windows before 10 1803. */
static void hide_virtual_alloc2(void) {
    char *base = (char *)GetModuleHandleA("kernelbase.dll");
    IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD exports_offset = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
    IMAGE_EXPORT_DIRECTORY *exports = (IMAGE_EXPORT_DIRECTORY *)(base + exports_offset);
    for (DWORD i = 0; i < exports->NumberOfNames; i++) {
        char *name = base + ((DWORD *)(base + exports->AddressOfNames))[i];
        DWORD protection;
        if (strcmp(name, "VirtualAlloc2") == 0 && VirtualProtect(name, strlen(name), PAGE_READWRITE, &protection)) {
            name[strlen(name) - 1] = '1';
        }
    }
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, LPVOID reserved) {
    (void)instance, (void)reserved;
    if (reason == DLL_PROCESS_ATTACH) {
        hide_virtual_alloc2();
    }
    return TRUE;
}
