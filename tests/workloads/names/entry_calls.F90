! Calls of entry points, and two procedures that are no entry points yet are declared on one line.
#define NAME by_four
#define STEP 4
#include "entry_template.inc"
#undef NAME
#undef STEP
#define NAME by_five
#define STEP 5
#include "entry_template.inc"

program entry_calls
  use tides
  real(8) :: x = 1
  call fall(x)
  call carry_on(x)
  call by_four(x)
  call by_five(x)
  print *, x
end program
