// One row of a shuffle of a shuffle is one row of an argument.
func.func @pick_a_lane(%a: vector<4x8xf32>, %b: vector<2x8xf32>) -> vector<8xf32> {
  %0 = vector.shuffle %a, %b [5, 0, -1, 3] : vector<4x8xf32>, vector<2x8xf32>
  %1 = vector.shuffle %0, %a [4, 0, 1] : vector<4x8xf32>, vector<4x8xf32>
  %2 = vector.extract %1[1] : vector<8xf32> from vector<3x8xf32>
  return %2 : vector<8xf32>
}
