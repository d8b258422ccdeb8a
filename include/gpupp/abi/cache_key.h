/* Nothing includes this, but `gpupp-cc -E` names it. ccache's direct mode would not see a change of
 * GPUPP_BACKEND or of a --with file, and is not used for a source whose headers hold __TIME__. */
