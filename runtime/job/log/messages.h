// The log's messages, in one table so that they can be corrected. Those marked `?` are unconfirmed in number or
// wording, and those without a number are mloadc's own. FastLoad's log leaves out the UTY numbers.
#pragma once

#include <string_view>

namespace mloadc {

struct Message {
  std::string_view number;
  std::string_view text;  ///< for fmt; lines after the first are indented by five
  bool brief = false;     ///< it is in a BRIEF log too
  bool inSummary = false; ///< `--brief` prints it too
};

/// For strftime.
inline constexpr const char *multiLoadTimeFormat = "%H:%M:%S - %a %b %d, %Y";
inline constexpr const char *fastLoadTimeFormat = "%a %b %d %H:%M:%S %Y";

namespace message {

// clang-format off
inline constexpr Message startDate{"UTY2411", "Processing start date: {}", true}; // ?
inline constexpr Message modified{"UTY2402", "Previous statement modified to:"}; // ?
inline constexpr Message charset{"UTY8400", "Default character set: {}"}; // ?
inline constexpr Message connected{"UTY6211", "A successful connect was made to the RDBMS.", true}; // ?
inline constexpr Message logCreated{"UTY6217", "Logtable '{}' has been created.", true}; // ?
inline constexpr Message restarting{"UTY6210", "Logtable '{}' indicates that a restart is in progress.", true, true}; // ?
inline constexpr Message schemaCreated{"", "{} has been created from the schema."};
inline constexpr Message alreadyRun{"UTY1012", "A restart is in progress. This request has already been executed.\n"
                                               "The return code was: {}."}; // ?
inline constexpr Message sqlSucceeded{"UTY1016", "'{}' request successful."}; // ?
inline constexpr Message sqlChangedRows{"UTY1016", "'{}' request successful. Activity count: {}."}; // ?
inline constexpr Message sqlFailed{"UTY1008", "RDBMS failure: {}, {}", true}; // ?
inline constexpr Message taskFailed{"UTY0805", "RDBMS failure, {}: {}", true}; // ?
inline constexpr Message jobFailed{"", "The job has stopped: {}", true};
inline constexpr Message warning{"", "Warning: {}", true};
inline constexpr Message warningOfKind{"", "Warning: {} [{}]", true};
inline constexpr Message note{"", "Note: {}", true, true};
inline constexpr Message paused{"", "The job is paused: {}", true, true};
inline constexpr Message systemStatus{"", "The command ended with status {}."};
inline constexpr Message logDropped{"UTY6216", "The restart log table has been dropped.", true};
inline constexpr Message logKept{"UTY6215", "The restart log table has NOT been dropped.", true}; // ?
inline constexpr Message disconnected{"UTY6212", "A successful disconnect was made from the RDBMS.", true};
inline constexpr Message summary{"UTY2410", "Total processor time used = '{:.2f} Seconds'\n"
                                            ".        Start : {}\n"
                                            ".        End   : {}\n"
                                            ".        Highest return code encountered = '{}'.", true};

inline constexpr Message taskOptions{"UTY0829", "Options in effect for this {} task:\n"
                                                ".       Sessions:    {}\n"
                                                ".       Checkpoint:  {}\n"
                                                ".       Tenacity:    {} hour limit to successfully connect load sessions.\n"
                                                ".       Errlimit:    {}\n"
                                                ".       AmpCheck:    {}"}; // ?
inline constexpr Message ampsAvailable{"", "Number of AMPs available: {}"};
inline constexpr Message ampDown{"", "AMP {} is down.", true};
inline constexpr Message sessionsRequested{"UTY0812", "MLOAD session(s) requested: {}."}; // ?
inline constexpr Message sessionsConnected{"UTY0815", "MLOAD session(s) connected: {}."};
inline constexpr Message sessionTotal{"", "Sessions in all: {} ({} to load, and 2 control sessions)."};
inline constexpr Message submitting{"UTY0817", "MultiLoad submitting the following request:\n"
                                               "MLOAD {} with {} errortables {}, {};"}; // ?
inline constexpr Message resumingPhase{"", "The task resumes in its {} phase.", true};
inline constexpr Message resumingRecord{"", "The task resumes after record {} of IMPORT {}.", true};
inline constexpr Message checkpoint{"UTY0827", "A checkpoint has been taken, recording that input record {} has been "
                                               "processed for IMPORT {} of this task."}; // ?
inline constexpr Message importStatistics{"UTY1803", "Import processing statistics\n"
                                                     ".                                       IMPORT{:>3}     Total thus far\n"
                                                     ".                                       =========     ==============\n"
                                                     "Candidate records considered:........ {:>9}....... {:>11}\n"
                                                     "Apply conditions satisfied:.......... {:>9}....... {:>11}\n"
                                                     "Candidate records not applied:....... {:>9}....... {:>11}\n"
                                                     "Candidate records rejected:.......... {:>9}....... {:>11}", true};
inline constexpr Message tableStatistics{"UTY0818", "Statistics for table {}:\n"
                                                    "   Inserts:          {}\n"
                                                    "   Updates:          {}\n"
                                                    "   Deletes:          {}", true};
inline constexpr Message blocks{"", "Data blocks of {}: {} read, {} written, {} untouched."};
inline constexpr Message errorTableEmpty{"UTY0821", "Error table {} is EMPTY, dropping table."}; // ?
inline constexpr Message errorTableKept{"UTY0820", "Error table {} contains {} rows."}; // ?
inline constexpr Message errorStatistics{"UTY0825", "Error table statistics for:", true}; // ?
inline constexpr Message errorCounts{"", "\nTarget table {}: {}\n"
                                         "Number of Rows  Error Table Name\n"
                                         "==============  ================"};
inline constexpr Message errorCause{"", "{} row(s) in {} have code {}: {}.", true, true};
inline constexpr Message errorAdvice{"", "`mloadc errors {}` shows the rejected rows.", false, true};
inline constexpr Message taskComplete{"UTY0822", "{} processing complete for this {} task."}; // ?

inline constexpr Message exportOptions{"UTY8700", "Options in effect for this FastExport task:\n"
                                                  ".       Sessions:    {} session(s).\n"
                                                  ".       Mode:        {}\n"
                                                  ".       Blocksize:   {} bytes.\n"
                                                  ".       Outlimit:    {}"};
inline constexpr Message exportSessions{"UTY8706", "EXPORT session(s) connected: {}."};
inline constexpr Message exportSubmitted{"UTY8724", "Select request submitted to the RDBMS."};
inline constexpr Message exportSelected{"UTY8725", "Select execution completed. {} data blocks generated."};
inline constexpr Message exportComplete{"UTY8710", "Processing complete for this FastExport task.", true};
inline constexpr Message exportTotal{"UTY8722", "{} total records written to output file.", true};

inline constexpr Message fastLoadLogon{"", "FDL4808 LOGON successful", true};
inline constexpr Message fastLoadSqlSucceeded{"", "Command completed successfully"}; // ?
inline constexpr Message fastLoadSqlFailed{"", "RDBMS error {}: {}", true};
inline constexpr Message fastLoadSessions{"", "Number of FastLoad sessions connected = {}"}; // ?
inline constexpr Message fastLoadRestarted{"", "FastLoad RESTARTED", true};
inline constexpr Message fastLoadResumingRow{"", "The last row checkpointed was: {}\nFastLoad will resume at row: {}", true}; // ?
inline constexpr Message fastLoadContinuing{"", "FastLoad is continuing a multifile job.", true};
inline constexpr Message fastLoadBegun{"", "BEGIN LOADING COMPLETE", true};
inline constexpr Message fastLoadSending{"", "Starting to send to RDBMS with record {}"}; // ?
inline constexpr Message fastLoadCheckpoint{"", "Sending row {}"}; // ?
inline constexpr Message fastLoadSent{"", "Finished sending rows to the RDBMS"}; // ?
inline constexpr Message fastLoadBadRecord{"", "Error at record number {}", true};
inline constexpr Message fastLoadEnded{"", "END LOADING COMPLETE", true};
inline constexpr Message fastLoadTotal{"", "{:<32}=  {}{}"};
inline constexpr Message fastLoadLogoff{"", "Logging off all sessions", true};
inline constexpr Message fastLoadTerminated{"", "FDL4818 FastLoad Terminated", true};
inline constexpr Message fastLoadPaused{"", "FastLoad Paused", true};
// clang-format on

} // namespace message
} // namespace mloadc
