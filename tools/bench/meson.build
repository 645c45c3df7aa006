# Each workload has a folder with a generator and a hand-written loop. They are built where they
# run, and get the same start as Weir's generated code: all the features of this CPU.
bench_flags = ['-O3'] + cc.get_supported_arguments('-march=native')

foreach workload : ['ad_campaigns']
  foreach name : ['generate', 'loop']
    executable(workload + '-' + name, workload / name + '.c', c_args: bench_flags,
               include_directories: includes, dependencies: threads)
  endforeach
endforeach

executable('shuffle', 'shuffle.c', c_args: bench_flags, dependencies: net)
