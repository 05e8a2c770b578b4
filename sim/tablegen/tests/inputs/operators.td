// Every bang operator. The asserts hold without llvm-tblgen.

class Node;
def op : Node;
def other : Node;
def leaf;

def Numbers {
  list<int> Sums = [!add(1, 2, 3), !sub(1, 5), !mul(2, 3, -4), !div(-7, 2), !logtwo(1025)];
  list<int> Logic = [!and(12, 10), !or(12, 10, 1), !xor(12, 10), !not(7), !not(false)];
  list<int> Shifts = [!shl(3, 4), !sra(-16, 2), !srl(-1, 60), 0x7fffffffffffffff, +4];
  list<bit> Orders = [!eq(0b11, 3), !ne("a", "b"), !lt("B", "a"), !le(2, 2), !gt(-1, 0), !ge(1, 0)];
  string Sign = !cond(!lt(Sums[1], 0) : "negative", true : "other");
}
assert !eq(!interleave(Numbers.Sums # Numbers.Logic, " "), "6 -4 -24 -3 10 8 15 6 0 1"), "sums";
assert !eq(!interleave(Numbers.Shifts[0-2], " "), "48 -4 15"), "shifts";
assert !eq(!interleave(Numbers.Orders, ""), "111101"), "orders";

def Strings {
  list<string> Made = [
    !strconcat("a", "b", "c"), !subst("an", "AN", "banana"), !substr("banana", 2), "x" "y",
    !substr("banana", 1, 3), !tolower("AbC"), !toupper("AbC"), !cast<string>(op), !repr([1, 2]),
  ];
  list<int> Found = [!find("banana", "na"), !find("banana", "na", 3), !find("banana", "x"),
                     !size("banana"), !empty(""), !match("banana", "^b(an)+a$")];
}
assert !eq(!interleave(Strings.Made, " "), "abc bANANa nana xy ana abc ABC op [1, 2]"), "strings";
assert !eq(!interleave(Strings.Found, " "), "2 4 -1 6 1 1"), "searches";

def Lists {
  defvar digits = !range(10);
  list<list<int>> Made = [
    !listconcat([1], [], [2]), !listsplat(7, 2), !listremove(digits, !range(1, 9)),
    !tail([1, 2]), [!head([5, 6])], !range(9, 0, -4), !range(["a", "b"]), digits[7...5, 0],
    digits[3,], digits[[1, 2]], !listflatten([[1], []<int>, [2, 3]]),
    !filter(n, digits, !gt(n, 7)), !foreach(n, [1, 2], !foldl(n, digits, sum, d, !add(sum, d))),
  ];
  list<bits<2>> Narrowed = [1, 2];
}
assert !eq(!interleave(!foreach(one, Lists.Made, !interleave(one, ",")), " "),
           "1,2 7,7 0,9 2 5 9,5,1 0,1 7,6,5,0 3 1,2 1,2,3 8,9 46,47"), "lists";

def Dags {
  dag Base = (op:$top 1:$a, $b, (other leaf));
  dag Joined = !con(Base, (op "x":$c));
  dag Built = !dag(op, [1, 2], ["p", ?]);
  dag Unnamed = !dag(op, ?, ["p"]);
  dag Changed = !setdagop(!setdagname(!setdagarg(Built, "p", leaf), 1, "q"), other);
  dag Renamed = !setdagopname(Built, "root");
  dag Mapped = !foreach(part, (op leaf, (op op:$x)), !subst(op, other, part));
  Node Operator = !getdagop<Node>(Base);
  list<string> Names = [!getdagname(Base, 1), !getdagopname(Base), !getdagarg<string>(Joined, "c")];
  string WrongType = !getdagarg<string>(Base, 0);
  int Size = !size(Joined);
}
assert !eq(!repr(Dags.Changed), "(other leaf:$p, 2:$q)"), "changed dag";
assert !eq(!repr(Dags.Mapped), "(other leaf, (other other:$x))"), "mapped dag";
assert !eq(!interleave(Dags.Names, " "), "b top x"), "names";

def Types {
  list<bit> Answers = [!isa<Node>(op), !isa<Node>(leaf), !exists<Node>("other"),
                       !exists<Node>("leaf"), !initialized(?), !initialized(0)];
  Node Found = !cast<Node>("ot" # "her");
  list<Node> All = !instances<Node>();
}
assert !eq(!interleave(Types.Answers, ""), "101001"), "types";
