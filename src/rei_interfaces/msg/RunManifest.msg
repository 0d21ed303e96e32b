# What a bench run is. It is the first message of the run's bag.

builtin_interfaces/Time stamp
# The version of the run format.
uint32 format_version
# A JSON object with the options, the data and the software versions.
string json
