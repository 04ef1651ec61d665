/* The MPS2's flash and the micro:bit's RAM. A program's input lies outside both. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}
