// Classes, multiclasses and the statements around them. The asserts hold without llvm-tblgen.

class Part;
class Sized<int bytes, string unit = "B" # bytes> : Part {
  int Bytes = bytes;
  int Bits = !mul(Bytes, 8);
  string Unit = unit;

  Part Next = ?;
}
class Tagged<list<string> tags = []> { list<string> Tags = tags; }

// A field that is made from another sees its last value.
class Aware { string Self = NAME; }
def Word : Sized<4>, Aware { let Bytes = 2; }
assert !eq(Word.Bits, 16), "late binding";
assert !eq(Word.Unit, "B4"), "default from an earlier parameter";
def Named : Sized<unit = "w", bytes = 1>, Tagged<["a", "b",]> { let Next = Named; }

// A let comes after the parents and before the body, but after all that a defm makes.
multiclass Pair<int bytes> {
  def _lo : Sized<bytes>;
  def hi_ # NAME : Sized<bytes> { let Unit = "body"; }
  defvar whole = NAME # "_all";
  def whole : Sized<!add(!cast<Sized>(NAME # "_lo").Bytes, bytes)>;
}
let Unit = "let" in {
  def Plain : Sized<1>;
  def Own : Sized<1> { let Unit = "body"; }
  defm Lane : Pair<8>, Tagged<["pair"]>;
}
assert !eq(!strconcat(Plain.Unit, Own.Unit, hi_Lane.Unit), "letbodylet"), "order of lets";
assert !eq(Lane_all.Bytes, 16), "NAME through a defvar";

multiclass Quad<int bytes> : Pair<bytes> {
  defm _upper : Pair<!shl(bytes, 1)>;
  if !gt(bytes, 2) then
    def _big : Part;
  else if !eq(bytes, 2) then {
    def _middle : Part;
  } else
    def "" : Part;
}
defset list<Part> Made = {
  foreach n = {1-2, 4} in
    let Bits = n in defm Q # n : Pair<n>;
  foreach n = 3...1 in
    defm R # n : Quad<n>;
}
def Summary { list<Part> All = Made; int Count = !size(Made); }
assert !eq(Summary.Count, 30), "defset";

// After a paste, a global name is only a word.
defvar suffix = "Global";
defvar more = [3];
def Paste#suffix { string Text = suffix # suffix; list<int> Numbers = [1, 2] # more; }
assert !eq(Pastesuffix.Text, "Globalsuffix"), "paste";

// A field hides a parameter of the same name.
class Hidden<int Bytes> : Sized<!add(Bytes, 1)> { int Seen = Bytes; }
def Shadow : Hidden<1>;
assert !eq(Shadow.Seen, 2), "field before parameter";

deftype Byte = bits<8>;
class Encoded<bits<3> code3> {
  Byte Code = 0xf0;
  let Code{2-0} = code3;
  let Code{7} = Code{1};
  bits<4> Mixed = { 0b10, code3{0}, ? };
  bits<2> Swapped = code3{0...1};
}
def 5th : Encoded<5>;
let Code<4> = 0 in def Cleared : Encoded<2>;
assert !eq(5th.Code, 0x75), "bit ranges";

class Factorial<int n> { int ret = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.ret)); }
def Calls { int Ten = Factorial<10>.ret; bit Same = !eq(Sized<1>, Sized<1>); Part Inline = Sized<3>; }
assert !eq(Calls.Ten, 3628800), "recursion";

// What exists is asked when the record is defined, not when its field is read.
def Early { bit Sees = !exists<Part>("Late"); list<Sized> Lanes = !instances<Sized>("^La"); }
def Late : Sized<1>;
assert !not(Early.Sees), "horizon";

#define PRESENT
#ifdef PRESENT /* nested /* comments */ close */
#ifndef PRESENT
def Never : Undefined;
#else
def Conditional { code Text = [{ a "quoted" } ]; string Joined = "a\t" }]; }
#endif
#endif
