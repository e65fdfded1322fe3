<?xml version="1.0"?>
<testsuites name="shapefuzz" tests="2" failures="2" errors="0" time="6.184">
  <testsuite name="search.cpu" tests="2" failures="2" errors="0" skipped="0" time="6.184">
    <testcase classname="search.cpu" name="frozen/wrong/crash" time="0.413">
      <failure message="crash: SIGABRT" type="fail">crash: SIGABRT
  input   41
  error   Aborted (SIGABRT)
  rule    none yet; a longer time to explain may find one
  passes  with L=40
  shrunk  in 45 calls
frozen replay shard2/findings/frozen-wrong-cfa777a5.json

stopped early after 20 crashes</failure>
    </testcase>
    <testcase classname="search.cpu" name="frozen/wrong/mismatch" time="5.771">
      <failure message="wrong result, no exception" type="fail">wrong result, no exception
  prediction         f32[B=2, 1]  [[0], [0]]
  target             f32[B=2]     [0, 1]
  batch_independent  got 0.5, want 0, as for sample 0 alone
  op                 sub [2,1] x [2] -&gt; [2,2]: both sides were broadcast
  rule               none yet; a longer time to explain may find one
  passes             with B=1
  shrunk             from f32[B=8, 1], f32[B=8] in 33 calls
frozen replay shard2/findings/frozen-wrong-4279347f.json

</failure>
    </testcase>
  </testsuite>
</testsuites>
