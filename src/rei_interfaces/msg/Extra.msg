# A named value. A ROS type cannot gain a field, so later additions travel as these.

string key
string value
