# Everything that builds and tests albatross without root. jobs/setup.sh creates it in .conda/ when it has to.
name: albatross
channels:
  - conda-forge
dependencies:
  - c-compiler
  - binutils
  - sysroot_linux-64=2.28 # the oldest glibc that the program then runs on: that of RHEL 8
  - meson
  - ninja
  - pkg-config
  - openmpi=5
  - hdf5=2.*=nompi*
  - gsl
  - libsodium
  - yaml
  - jansson
  - cmocka
  - git
  - patchelf
  - python=3.13
