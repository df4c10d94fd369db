// The runtime's values and comparisons in SMT-LIB. A function that is only declared is one that the
// solver knows nothing about, so whatever it proves holds for the real one too.

/** What `like` and `untyped-order` give beside an answer: no answer, and an error. */
export const UNLIKE = "2";
export const FAULT = "3";

/**
 * `Rounded` is a double beyond 2^53, and `Other` anything that JSON has no form for. Text, lists and
 * objects are ids. Z3's strings are slow, so text has `characters` only where a rule looks into it.
 */
export const THEORY = `
(declare-datatype Value (
  (Absent) (Null) (Flag (flag Bool)) (Num (num Real)) (Rounded (rounded Real)) (Text (text Int))
  (Time (time Int)) (Span (span Int)) (Items (items Int)) (Fields (fields Int)) (Other (other Int))))

(declare-const args Int)
(declare-const ctx Int)
(declare-const now Int)
(declare-fun length (Int) Int)
(declare-fun item (Int Int) Value)
(declare-fun field (Int Int) Value)

(declare-fun characters (Int) String)
(declare-fun text-id (String) Int)
(declare-fun text-size (Int) Int)
(declare-fun spells-time (Int) Bool)
(declare-fun spelled-time (Int) Int)
(declare-fun spells-number (Int) Bool)
(declare-fun spelled-number (Int) Real)
(declare-fun starts-numeric (Int) Bool)
(declare-fun text-rank (Int) Real)
(declare-fun other-known (Int) Bool)
(declare-fun deep-like (Value Value Bool Bool) Int)

(define-fun is-null ((v Value)) Bool (or (= v Absent) (= v Null)))

(define-fun is-known ((v Value)) Bool
  (and (not (is-null v)) (not ((_ is Rounded) v)) (=> ((_ is Other) v) (other-known (other v)))))

(define-fun is-number ((v Value)) Bool (or ((_ is Num) v) ((_ is Rounded) v)))

(define-fun number ((v Value)) Real (ite ((_ is Rounded) v) (rounded v) (num v)))

(define-fun is-time ((v Value)) Bool
  (or ((_ is Time) v) (and ((_ is Text) v) (spells-time (text v)))))

(define-fun instant ((v Value)) Int (ite ((_ is Time) v) (time v) (spelled-time (text v))))

(define-fun answer ((same Bool)) Int (ite same 1 0))

(define-fun stands-for ((v Value) (stored Value)) Int
  (ite (and ((_ is Flag) v) (or (= stored (Num 0.0)) (= stored (Num 1.0))))
    (answer (= (flag v) (= stored (Num 1.0))))
  (ite (and ((_ is Num) v) ((_ is Text) stored) (spells-number (text stored)))
    (answer (= (num v) (spelled-number (text stored))))
  (ite (and ((_ is Time) v) ((_ is Text) stored) (is-time stored))
    (answer (= (time v) (instant stored)))
    ${UNLIKE}))))

(define-fun like ((a Value) (b Value) (stored Bool) (nulls Bool)) Int
  (ite (and ((_ is Text) a) ((_ is Text) b))
    (answer (or (= a b) (and stored (is-time a) (is-time b) (= (instant a) (instant b)))))
  (ite (or (is-null a) (is-null b))
    (ite nulls (answer (and (is-null a) (is-null b))) ${UNLIKE})
  (ite (not (and (is-known a) (is-known b)))
    ${FAULT}
  (ite (or (and ((_ is Num) a) ((_ is Num) b)) (and ((_ is Flag) a) ((_ is Flag) b))
           (and ((_ is Time) a) ((_ is Time) b)) (and ((_ is Span) a) ((_ is Span) b)))
    (answer (= a b))
  (ite (or (and ((_ is Items) a) ((_ is Items) b)) (and ((_ is Fields) a) ((_ is Fields) b)))
    (mod (deep-like a b stored nulls) 4)
  (ite stored
    (ite (= (stands-for a b) ${UNLIKE}) (stands-for b a) (stands-for a b))
    ${UNLIKE})))))))

(define-fun sign ((less Bool) (same Bool)) Int (ite same 0 (ite less (- 1) 1)))

(define-fun text-order ((a Value) (b Value)) Int
  (sign (< (text-rank (text a)) (text-rank (text b))) (= a b)))

(define-fun untyped-order ((a Value) (b Value)) Int
  (ite (or (is-null a) (is-null b)) ${UNLIKE}
  (ite (not (and (is-known a) (is-known b))) ${FAULT}
  (ite (and ((_ is Num) a) ((_ is Num) b)) (sign (< (num a) (num b)) (= a b))
  (ite (and ((_ is Flag) a) ((_ is Flag) b)) (sign (flag b) (= a b))
  (ite (and ((_ is Span) a) ((_ is Span) b)) (sign (< (span a) (span b)) (= a b))
  (ite (or (is-time a) (is-time b))
    (ite (and (is-time a) (is-time b))
      (sign (< (instant a) (instant b)) (= (instant a) (instant b)))
      ${UNLIKE})
  (ite (and ((_ is Text) a) ((_ is Text) b)
            (not (starts-numeric (text a))) (not (starts-numeric (text b))))
    (text-order a b)
    ${UNLIKE}))))))))

(define-fun truncated ((x Real)) Real
  (to_real (ite (< x 0.0) (- (to_int (- x))) (to_int x))))
`;
